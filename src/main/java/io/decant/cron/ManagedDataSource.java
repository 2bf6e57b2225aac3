package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Reason;
import io.decant.runtime.Stale;
import io.decant.transfer.model.Source;
import io.decant.transfer.plan.CloneSources;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The DataSource that a DataImportCron keeps. */
@ApplicationScoped
class ManagedDataSource {
  private final CustomResourceCaches resources;
  private final CloneSources sources;
  private final CronOwnership ownership;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  ManagedDataSource(
      CustomResourceCaches resources,
      CloneSources sources,
      CronOwnership ownership,
      LiveReader live,
      Writes writes) {
    this.resources = resources;
    this.sources = sources;
    this.ownership = ownership;
    this.live = live;
    this.writes = writes;
  }

  /**
   * It exists before the first import does, so that DataVolumes can wait for it. Halts if it is
   * another's.
   */
  DataSource claim(CronPass pass) {
    DataImportCron cron = pass.cron();
    Key key = new Key(Meta.namespace(cron), cron.getSpec().managedDataSource());
    DataSource found =
        pass.view().get(resources.dataSources(), key).orElseGet(() -> create(cron, key));
    Optional<DataImportCron> rival =
        Meta.label(found, DataImportCron.LABEL)
            .filter(name -> !name.equals(Meta.name(cron)))
            .flatMap(name -> pass.view().get(resources.crons(), new Key(key.namespace(), name)))
            .filter(other -> other.getSpec().managedDataSource().equals(key.name()));
    if (rival.isPresent()) {
      throw Reason.DATA_SOURCE_ALREADY_MANAGED.halt(
          "DataImportCron "
              + Meta.name(rival.get())
              + " manages the DataSource "
              + key.name()
              + ".");
    }
    return writes.patch(
        found, new Patch().labels(found, Map.of(DataImportCron.LABEL, Meta.name(cron))));
  }

  void point(CronPass pass, DataSource managed, Source.Stored complete) {
    var name = new NamespacedName(complete.key().namespace(), complete.key().name());
    var source =
        complete.snapshot()
            ? new DataSource.Source(null, name, null)
            : new DataSource.Source(name, null, null);
    Optional<? extends HasMetadata> imported = sources.find(complete, pass.view());
    imported
        .filter(
            found ->
                !source.equals(managed.getSpec().source())
                    || !Meta.has(found, Annotations.LAST_USE))
        .ifPresent(
            found -> writes.annotate(found, Map.of(Annotations.LAST_USE, pass.now().toString())));
    Map<String, String> labels = new HashMap<>(imported.map(Labels::ofImage).orElse(Map.of()));
    labels.putAll(Labels.ofImage(pass.cron()));
    Patch patch =
        new Patch()
            .change(managed.getSpec().source(), source, "spec", "source")
            .labels(managed, labels);
    if (!patch.isEmpty()) {
      // An outdated view would move it back.
      live.confirm(pass.cron());
      writes.patch(managed, patch);
    }
  }

  private DataSource create(DataImportCron cron, Key key) {
    var empty = new DataSource();
    empty.setMetadata(ownership.metadata(cron, key.name()));
    empty.setSpec(new DataSource.Spec(new DataSource.Source(null, null, null)));
    live.confirm(cron);
    return writes.create(empty).orElseThrow(() -> new Stale("The DataSource exists already."));
  }
}
