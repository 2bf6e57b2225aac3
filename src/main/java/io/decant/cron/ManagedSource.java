package io.decant.cron;

import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.cluster.Live;
import io.decant.cluster.Patch;
import io.decant.cluster.Resources;
import io.decant.cluster.Stale;
import io.decant.cluster.Writes;
import io.decant.plan.Origin;
import io.decant.plan.Sources;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The DataSource that a DataImportCron keeps. */
@ApplicationScoped
class ManagedSource {
  private final Resources resources;
  private final Sources sources;
  private final Belongings belongings;
  private final Live live;
  private final Writes writes;

  @Inject
  ManagedSource(
      Resources resources, Sources sources, Belongings belongings, Live live, Writes writes) {
    this.resources = resources;
    this.sources = sources;
    this.belongings = belongings;
    this.live = live;
    this.writes = writes;
  }

  /**
   * It exists before the first import does, so that DataVolumes can wait for it. Halts if it is
   * another's.
   */
  DataSource claim(Round round) {
    DataImportCron cron = round.cron();
    Key key = new Key(Meta.namespace(cron), cron.getSpec().managedDataSource());
    DataSource found =
        round.view().get(resources.dataSources(), key).orElseGet(() -> create(cron, key));
    Optional<DataImportCron> rival =
        Meta.label(found, DataImportCron.LABEL)
            .filter(name -> !name.equals(Meta.name(cron)))
            .flatMap(name -> round.view().get(resources.crons(), new Key(key.namespace(), name)))
            .filter(other -> other.getSpec().managedDataSource().equals(key.name()));
    if (rival.isPresent()) {
      throw Halt.retry(
          "DataSourceAlreadyManaged",
          "DataImportCron "
              + Meta.name(rival.get())
              + " manages the DataSource "
              + key.name()
              + ".");
    }
    return writes.patch(
        found, new Patch().labels(found, Map.of(DataImportCron.LABEL, Meta.name(cron))));
  }

  void point(Round round, DataSource managed, Origin.Stored complete) {
    var name = new NamespacedName(complete.key().namespace(), complete.key().name());
    var source =
        complete.snapshot()
            ? new DataSource.Source(null, name, null)
            : new DataSource.Source(name, null, null);
    Map<String, String> hints =
        new HashMap<>(
            sources.find(complete, round.view()).map(Labels::instanceHints).orElse(Map.of()));
    hints.putAll(Labels.instanceHints(round.cron()));
    Patch patch =
        new Patch()
            .change(managed.getSpec().source(), source, "spec", "source")
            .labels(managed, hints);
    if (!patch.isEmpty()) {
      // An outdated view would move it back.
      live.confirm(round.cron());
      writes.patch(managed, patch);
    }
  }

  private DataSource create(DataImportCron cron, Key key) {
    var empty = new DataSource();
    empty.setMetadata(belongings.metadata(cron, key.name()));
    empty.setSpec(new DataSource.Spec(new DataSource.Source(null, null, null)));
    live.confirm(cron);
    return writes.create(empty).orElseThrow(() -> new Stale("The DataSource exists already."));
  }
}
