package io.decant.datasource;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.decant.transfer.model.Source;
import io.decant.transfer.plan.CloneSources;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps a DataSource's resolved source, the labels of that, and its Ready condition. */
@ApplicationScoped
public class DataSourceReconciler implements Reconciler {
  private final WorkQueue queue;
  private final CustomResourceCaches resources;
  private final CacheViews views;
  private final CloneSources sources;
  private final DataSourceAdmissionRule rule;
  private final Writes writes;

  @Inject
  DataSourceReconciler(
      WorkQueue queue,
      CustomResourceCaches resources,
      CacheViews views,
      CloneSources sources,
      DataSourceAdmissionRule rule,
      Writes writes) {
    this.rule = rule;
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
        .ifPresent(found -> writes.patch(found, changes(found, views.of(this, key))));
    return Outcome.done();
  }

  private Patch changes(DataSource dataSource, CacheView view) {
    var patch = new Patch();
    List<Condition> before =
        dataSource.getStatus() == null ? null : dataSource.getStatus().conditions();
    DataSource.Source resolved = null;
    Condition ready;
    try {
      List<DataSource> chain = new ArrayList<>();
      Source.Stored origin =
          DataSourceResolver.resolve(
              Meta.key(dataSource),
              key -> {
                Optional<DataSource> link = view.get(resources.dataSources(), key);
                link.ifPresent(chain::add);
                return link;
              });
      NamespacedName name = new NamespacedName(origin.key().namespace(), origin.key().name());
      resolved =
          origin.snapshot()
              ? new DataSource.Source(null, name, null)
              : new DataSource.Source(name, null, null);
      chain.forEach(rule::requireDescribable);
      sources.requireReady(origin, view);
      // A DataImportCron keeps the labels of its own DataSource.
      if (Meta.label(dataSource, DataImportCron.LABEL).isEmpty()) {
        sources.find(origin, view).ifPresent(source -> inheritLabels(dataSource, source, patch));
      }
      // Programs learn from the time that another source is ready.
      boolean moved =
          dataSource.getStatus() != null && !resolved.equals(dataSource.getStatus().source());
      ready =
          Condition.of(moved ? null : before, "Ready", true, "Ready", "The source can be cloned.");
    } catch (Halt halt) {
      String reason =
          halt.outcome().is(Reason.CLONE_WITHOUT_SOURCE) ? "NotFound" : halt.outcome().reason();
      ready = Condition.of(before, "Ready", false, reason, Remedies.appendTo(halt.outcome()));
    }
    return patch.change(
        dataSource.getStatus(), new DataSource.Status(resolved, List.of(ready)), "status");
  }

  /** Labels that its writer set stay. Those of an earlier source go. */
  private static void inheritLabels(DataSource dataSource, HasMetadata source, Patch patch) {
    Set<String> earlier =
        Meta.annotation(dataSource, Annotations.INHERITED_LABELS).stream()
            .flatMap(keys -> Stream.of(keys.split(",", -1)))
            .collect(Collectors.toSet());
    Map<String, String> labels = Labels.ofImage(source);
    labels
        .keySet()
        .removeIf(key -> Meta.labels(dataSource).containsKey(key) && !earlier.contains(key));
    earlier.stream()
        .filter(key -> !labels.containsKey(key))
        .forEach(key -> patch.set(null, "metadata", "labels", key));
    patch
        .labels(dataSource, labels)
        .annotations(
            dataSource,
            Collections.singletonMap(
                Annotations.INHERITED_LABELS,
                Meta.text(String.join(",", labels.keySet())).orElse(null)));
  }
}
