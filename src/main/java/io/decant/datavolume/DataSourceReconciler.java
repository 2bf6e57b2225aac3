package io.decant.datavolume;

import io.decant.api.Condition;
import io.decant.api.DataSource;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.cluster.Changed;
import io.decant.cluster.Patch;
import io.decant.cluster.Resources;
import io.decant.cluster.View;
import io.decant.cluster.Views;
import io.decant.cluster.Writes;
import io.decant.plan.Origin;
import io.decant.plan.Sources;
import io.decant.plan.Waits;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reconciler;
import io.decant.reconcile.WorkQueue;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;

/** Keeps a DataSource's resolved source and its Ready condition. */
@ApplicationScoped
public class DataSourceReconciler implements Reconciler {
  private final WorkQueue queue;
  private final Resources resources;
  private final Views views;
  private final Sources sources;
  private final Writes writes;

  @Inject
  DataSourceReconciler(
      WorkQueue queue, Resources resources, Views views, Sources sources, Writes writes) {
    this.queue = queue;
    this.resources = resources;
    this.views = views;
    this.sources = sources;
    this.writes = writes;
  }

  void onChange(@Observes @Changed DataSource dataSource) {
    queue.add(this, Meta.key(dataSource));
  }

  @Override
  public Outcome reconcile(Key key) {
    views.forget(this, key);
    resources
        .dataSources()
        .get(key)
        .ifPresent(
            found ->
                writes.patch(
                    found,
                    new Patch()
                        .change(found.getStatus(), status(found, views.of(this, key)), "status")));
    return Outcome.done();
  }

  private DataSource.Status status(DataSource dataSource, View view) {
    List<Condition> before =
        dataSource.getStatus() == null ? null : dataSource.getStatus().conditions();
    DataSource.Source resolved = null;
    Condition ready;
    try {
      Origin.Stored origin =
          DataSources.resolve(Meta.key(dataSource), key -> view.get(resources.dataSources(), key));
      NamespacedName name = new NamespacedName(origin.key().namespace(), origin.key().name());
      resolved =
          origin.snapshot()
              ? new DataSource.Source(null, name, null)
              : new DataSource.Source(name, null, null);
      sources.requireReady(origin, view);
      ready = Condition.of(before, "Ready", true, "Ready", "The source can be cloned.");
    } catch (Halt halt) {
      String reason =
          halt.outcome().reason().equals(Waits.FOR_SOURCE) ? "NotFound" : halt.outcome().reason();
      ready = Condition.of(before, "Ready", false, reason, halt.outcome().message());
    }
    return new DataSource.Status(resolved, List.of(ready));
  }
}
