package io.decant.metrics;

import io.decant.kube.ApiTraffic;
import io.decant.kube.cache.Watches;
import io.decant.kube.manager.ControllerManager;
import io.decant.runtime.Leadership;
import io.decant.runtime.Pass;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.decant.upload.UploadLimiter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.lang.management.ManagementFactory;

/** The replica itself: its lease, queue, passes, uploads, API requests and heap. */
@ApplicationScoped
public class ControllerMetrics {
  private final Histogram queued;
  private final Histogram ran;

  @Inject
  ControllerMetrics(
      Metrics metrics,
      WorkQueue queue,
      Leadership leadership,
      ControllerManager manager,
      Watches watches,
      ApiTraffic traffic,
      UploadLimiter uploads) {
    queued =
        latency(
            metrics,
            "decant_queue_wait_seconds",
            "How long keys stood in the queue.",
            "reconciler");
    ran =
        latency(
            metrics,
            "decant_reconcile_duration_seconds",
            "How long passes ran.",
            "reconciler",
            "outcome");
    metrics.gauge(
        "decant_queue_depth",
        "Keys that wait for a pass. A follower gathers them until it leads.",
        report -> report.call(queue.depth()));
    metrics.gauge(
        "decant_leader",
        "1 on the replica that holds the lease.",
        report -> report.call(leadership.leading() ? 1 : 0));
    metrics.gauge(
        "decant_uploads_in_flight",
        "Uploads that this replica is passing on.",
        report -> report.call(uploads.taken()));
    metrics.gauge(
        "decant_heap_used_bytes",
        "The Java heap in use.",
        report ->
            report.call(
                (double) ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()));
    metrics.gauge(
        "kubevirt_cdi_cr_ready",
        "1 while the caches are current and no other importer runs.",
        report ->
            report.call(
                watches.unsynced().isEmpty()
                        && watches.dead().isEmpty()
                        && manager.standDown().isEmpty()
                    ? 1
                    : 0));
    CounterWithCallback.builder()
        .name("decant_api_requests_total")
        .help("Requests to the Kubernetes API. Code 0 stands for no answer.")
        .labelNames("method", "resource", "code")
        .callback(
            report ->
                traffic
                    .counts()
                    .forEach(
                        (kind, count) ->
                            report.call(
                                count.doubleValue(),
                                kind.method(),
                                kind.resource(),
                                Integer.toString(kind.code()))))
        .register(metrics.registry());
  }

  void start(@Observes Starting event, WorkQueue queue) {
    queue.reportTo(this::record);
  }

  private void record(Pass.Timing timing) {
    String reconciler = timing.pass().reconcilerName();
    queued.labelValues(reconciler).observe(timing.queued().toNanos() / 1e9);
    ran.labelValues(reconciler, timing.outcome().getClass().getSimpleName())
        .observe(timing.ran().toNanos() / 1e9);
  }

  private static Histogram latency(Metrics metrics, String name, String help, String... labels) {
    return Histogram.builder()
        .name(name)
        .help(help)
        .labelNames(labels)
        .classicOnly()
        .classicUpperBounds(0.001, 0.01, 0.05, 0.2, 1, 5, 30)
        .withoutExemplars()
        .register(metrics.registry());
  }
}
