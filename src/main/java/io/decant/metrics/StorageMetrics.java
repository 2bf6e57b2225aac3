package io.decant.metrics;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.api.Strategy;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.local.pool.PoolReport;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.runtime.Starting;
import io.decant.transfer.nodecopy.NodeCopies;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.model.registry.Collector;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongBiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Pools, and storage classes under the names that KubeVirt's alerts read. */
@ApplicationScoped
public class StorageMetrics {
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final PoolReport pools;
  private final NodeCopies copies;

  @Inject
  StorageMetrics(
      Caches caches, CustomResourceCaches resources, PoolReport pools, NodeCopies copies) {
    this.copies = copies;
    this.caches = caches;
    this.resources = resources;
    this.pools = pools;
  }

  void start(@Observes Starting event, Metrics metrics) {
    metrics.gauge(
        "decant_pool_capacity_bytes",
        "The size of a pool's filesystem.",
        perPool((_, pool) -> pool.capacity()),
        "node",
        "pool");
    metrics.gauge(
        "decant_pool_free_bytes",
        "What is unused of it.",
        perPool((_, pool) -> pool.free()),
        "node",
        "pool");
    metrics.gauge(
        "decant_pool_promised_bytes",
        "The sizes of the volumes on it.",
        perPool((_, pool) -> pool.promised()),
        "node",
        "pool");
    metrics.gauge(
        "decant_pool_promisable_bytes",
        "The most that those sizes may add up to.",
        perPool((_, pool) -> (long) (pool.capacity() * pools.overcommit())),
        "node",
        "pool");
    metrics.gauge(
        "decant_pool_node_copy_bytes",
        "The sizes of a pool's node copies, which go when their room is needed.",
        perPool((node, pool) -> copies.bytesIn(node, pool.name())),
        "node",
        "pool");
    metrics.gauge(
        "decant_agent_up",
        "1 while a node's agent answers.",
        report ->
            pools.nodes().stream()
                .collect(
                    Collectors.toMap(
                        PoolReport.NodePools::node,
                        PoolReport.NodePools::available,
                        Boolean::logicalOr))
                .forEach((node, up) -> report.call(up ? 1 : 0, node)),
        "node");
    metrics.gauge(
        "kubevirt_cdi_datavolume_pending",
        "DataVolumes that wait for a default storage class.",
        report ->
            report.call(
                (double) resources.dataVolumes().list().stream().filter(this::lacksClass).count()));
    metrics.gauge(
        "kubevirt_cdi_dataimportcron_outdated",
        "DataImportCrons that are neither up to date nor pinned.",
        report ->
            report.call(
                (double)
                    resources.crons().list().stream()
                        .filter(
                            cron ->
                                !holds(cron.status().conditions(), "UpToDate")
                                    && Meta.annotation(cron, Annotations.PINNED_IMPORT).isEmpty())
                        .count()));
    metrics.registry().register((Collector) this::profiles);
  }

  private Consumer<GaugeWithCallback.Callback> perPool(ToLongBiFunction<String, PoolUsage> figure) {
    return report -> {
      // A node has two agents for a moment, and a repeated series would spoil the whole scrape.
      Set<String> seen = new HashSet<>();
      for (PoolReport.NodePools node : pools.nodes()) {
        if (node.available() && seen.add(node.node())) {
          node.pools()
              .forEach(
                  pool ->
                      report.call(
                          (double) figure.applyAsLong(node.node(), pool),
                          node.node(),
                          pool.name()));
        }
      }
    };
  }

  private boolean lacksClass(DataVolume volume) {
    return !volume.succeeded()
        && volume.getSpec().claim().storageClassName() == null
        && caches
            .claims()
            .get(Meta.key(volume))
            .map(claim -> Claims.className(claim) == null && !Claims.bound(claim))
            .orElseGet(
                () ->
                    caches.classes().list().stream()
                        .noneMatch(
                            found ->
                                Meta.flag(found, Annotations.DEFAULT_CLASS)
                                    || Meta.flag(found, Annotations.DEFAULT_VIRT_CLASS)));
  }

  private InfoSnapshot profiles() {
    var info =
        InfoSnapshot.builder()
            .name("kubevirt_cdi_storageprofile")
            .help("What each storage class can do.");
    for (StorageClass storageClass : caches.classes().list()) {
      resources
          .profiles()
          .get(Meta.name(storageClass))
          .map(StorageProfile::getStatus)
          .ifPresent(
              status ->
                  info.dataPoint(
                      new InfoSnapshot.InfoDataPointSnapshot(labels(storageClass, status))));
    }
    return info.build();
  }

  private static boolean holds(@Nullable List<Condition> conditions, String type) {
    return Condition.find(conditions, type).filter(Condition::holds).isPresent();
  }

  private static Labels labels(StorageClass storageClass, StorageProfile.Status status) {
    boolean complete = holds(status.conditions(), "Recognized");
    boolean shared =
        Objects.requireNonNullElse(
                status.claimPropertySets(), List.<StorageProfile.PropertySet>of())
            .stream()
            .anyMatch(modes -> modes.accessModes().contains("ReadWriteMany"));
    boolean smart =
        Strategy.parse(status.cloneStrategy())
            .filter(
                strategy ->
                    strategy == Strategy.CSI_CLONE
                        || (strategy == Strategy.SNAPSHOT && status.snapshotClass() != null))
            .isPresent();
    return Labels.of(
        "storageclass", Meta.name(storageClass),
        "provisioner", storageClass.getProvisioner(),
        "complete", Boolean.toString(complete),
        "default", Boolean.toString(Meta.flag(storageClass, Annotations.DEFAULT_CLASS)),
        "virtdefault", Boolean.toString(Meta.flag(storageClass, Annotations.DEFAULT_VIRT_CLASS)),
        "rwx", Boolean.toString(shared),
        "smartclone", Boolean.toString(smart),
        "degraded", Boolean.toString(!shared || !smart));
  }
}
