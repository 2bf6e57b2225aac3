package io.decant.metrics;

import io.decant.api.Strategy;
import io.decant.runtime.Starting;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.status.TransferEnded;
import io.decant.transfer.status.TransferLister;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Transfers as they stand, and those that this replica saw to their end. */
@ApplicationScoped
public class TransferMetrics {
  private static final String NO_STRATEGY = "none";

  private final TransferLister transfers;
  private final Counter ended;
  private final Counter bytes;
  private final Histogram durations;

  @Inject
  TransferMetrics(Metrics metrics, TransferLister transfers) {
    this.transfers = transfers;
    ended =
        Counter.builder()
            .name("decant_transfers_ended_total")
            .help("Transfers that have ended.")
            .labelNames("kind", "strategy", "result")
            .withoutExemplars()
            .register(metrics.registry());
    bytes =
        Counter.builder()
            .name("decant_transferred_bytes_total")
            .help("Bytes of the transfers that have succeeded.")
            .labelNames("kind")
            .withoutExemplars()
            .register(metrics.registry());
    durations =
        Histogram.builder()
            .name("decant_transfer_duration_seconds")
            .help("From Decant's first look at a request to its success, waits included.")
            .labelNames("kind", "strategy")
            .classicOnly()
            .classicUpperBounds(1, 3, 10, 30, 60, 180, 600, 1800, 3600, 14400)
            .withoutExemplars()
            .register(metrics.registry());
    metrics.gauge(
        "decant_transfers",
        "Requests to fill a claim, past and present.",
        this::count,
        "kind",
        "state");
    metrics.gauge(
        "decant_transfer_bytes_per_second",
        "The summed rate of the running transfers.",
        report ->
            report.call(
                records()
                    .filter(
                        record -> record.state() == TransferState.RUNNING && !record.usesNodeCopy())
                    .mapToDouble(
                        record ->
                            Objects.requireNonNullElse(record.progress().bytesPerSecond(), 0L))
                    .sum()));
    metrics.gauge(
        "decant_transfers_restarting",
        "Unfinished transfers whose worker has restarted more than three times.",
        report ->
            report.call(
                (double)
                    records()
                        .filter(record -> !record.state().over() && record.worker().restarts() > 3)
                        .count()));
  }

  /** A counter that first appears at 1 shows no increase, so each starts at 0. */
  void start(@Observes Starting event) {
    for (TransferState result : List.of(TransferState.SUCCEEDED, TransferState.FAILED)) {
      for (TransferKind kind : TransferKind.values()) {
        bytes.initLabelValues(kind.text());
        ended.initLabelValues(kind.text(), NO_STRATEGY, result.text());
      }
      for (Strategy strategy : Strategy.values()) {
        ended.initLabelValues("clone", strategy.text(), result.text());
      }
    }
  }

  void onEnd(@Observes TransferEnded end) {
    TransferRecord record = end.record();
    String kind = record.kind().text();
    CloneChoice choice = record.choice();
    String strategy = choice == null ? NO_STRATEGY : choice.strategy().text();
    ended.labelValues(kind, strategy, record.state().text()).inc();
    if (record.succeeded()) {
      // A clone may show the figures of its node copy, which is counted by itself.
      if (!record.usesNodeCopy()) {
        bytes.labelValues(kind).inc(Objects.requireNonNullElse(record.progress().bytesDone(), 0L));
      }
      durations
          .labelValues(kind, strategy)
          .observe(Math.max(0, record.timeline().length().toMillis()) / 1e3);
    }
  }

  private void count(GaugeWithCallback.Callback report) {
    Map<List<?>, Long> counts =
        records()
            .collect(
                Collectors.groupingBy(
                    record -> List.of(record.kind(), record.state()), Collectors.counting()));
    for (TransferKind kind : TransferKind.values()) {
      for (TransferState state : TransferState.values()) {
        report.call(
            counts.getOrDefault(List.of(kind, state), 0L).doubleValue(), kind.text(), state.text());
      }
    }
  }

  private Stream<TransferRecord> records() {
    return transfers.all().map(TransferLister.Item::record);
  }
}
