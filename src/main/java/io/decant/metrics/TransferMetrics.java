package io.decant.metrics;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.cluster.Starting;
import io.decant.plan.Ended;
import io.decant.plan.State;
import io.decant.plan.Timeline;
import io.decant.plan.Transfers;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Transfers as they stand, and those that this replica saw to their end. */
@ApplicationScoped
public class TransferMetrics {
  private static final String NO_STRATEGY = "none";

  private final Transfers transfers;
  private final Counter ended;
  private final Counter bytes;
  private final Histogram durations;

  @Inject
  TransferMetrics(Metrics metrics, Transfers transfers) {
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
                transfers
                    .all()
                    .filter(seen -> seen.state() == State.RUNNING)
                    .mapToDouble(
                        seen -> Meta.number(seen.claim(), Annotations.BYTES_PER_SECOND).orElse(0L))
                    .sum()));
    metrics.gauge(
        "decant_transfers_restarting",
        "Unfinished transfers whose worker has restarted more than three times.",
        report ->
            report.call(
                (double)
                    transfers
                        .all()
                        .filter(seen -> !seen.state().over())
                        .filter(
                            seen ->
                                Meta.number(seen.claim(), Annotations.POD_RESTARTS).orElse(0L) > 3)
                        .count()));
  }

  /** A counter that first appears at 1 shows no increase, so each starts at 0. */
  void start(@Observes Starting event) {
    for (State result : List.of(State.SUCCEEDED, State.FAILED)) {
      for (String kind : Transfers.KINDS) {
        bytes.initLabelValues(kind);
        ended.initLabelValues(kind, NO_STRATEGY, result.text());
      }
      for (Strategy strategy : Strategy.values()) {
        ended.initLabelValues("clone", strategy.text(), result.text());
      }
    }
  }

  void onEnd(@Observes Ended end) {
    var seen = new Transfers.Seen(end.claim(), end.ask());
    String strategy = seen.strategy().map(Strategy::text).orElse(NO_STRATEGY);
    ended.labelValues(seen.kind(), strategy, end.state().text()).inc();
    if (end.state() == State.SUCCEEDED) {
      bytes
          .labelValues(seen.kind())
          .inc(Meta.number(end.claim(), Annotations.BYTES_DONE).orElse(0L));
      durations
          .labelValues(seen.kind(), strategy)
          .observe(Math.max(0, Timeline.of(end.claim()).length().toMillis()) / 1e3);
    }
  }

  private void count(GaugeWithCallback.Callback report) {
    Map<List<String>, Long> counts =
        transfers
            .all()
            .collect(
                Collectors.groupingBy(
                    seen -> List.of(seen.kind(), seen.state().text()), Collectors.counting()));
    for (String kind : Transfers.KINDS) {
      for (State state : State.values()) {
        report.call(
            counts.getOrDefault(List.of(kind, state.text()), 0L).doubleValue(), kind, state.text());
      }
    }
  }
}
