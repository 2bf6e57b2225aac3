package io.decant.web;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.plan.Origin;
import io.decant.plan.State;
import io.decant.plan.Timeline;
import io.decant.plan.Transfers;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one transfer.
 *
 * @param percent null while the total is unknown
 * @param waitingFor null while the transfer runs, and once it has ended
 */
public record TransferDetail(
    String namespace,
    String name,
    String kind,
    @Nullable String source,
    @Nullable String strategy,
    @Nullable String strategyReason,
    String state,
    String phase,
    List<PhaseTime> phases,
    @Nullable Double percent,
    @Nullable Long bytesDone,
    @Nullable Long bytesTotal,
    @Nullable Long bytesPerSecond,
    @Nullable Long secondsLeft,
    long restarts,
    @Nullable String waitingFor,
    @Nullable String reason,
    @Nullable String message) {

  /** A phase that has begun. The duration of the current one runs up to now. */
  public record PhaseTime(String name, String started, double seconds) {}

  static TransferDetail of(Transfers.Seen seen, Instant now) {
    PersistentVolumeClaim claim = seen.claim();
    TransferStatus brief = TransferStatus.of(seen);
    State state = seen.state();
    Long done = brief.bytesDone();
    Long total = brief.bytesTotal();
    Long rate = brief.bytesPerSecond();
    Double percent = null;
    Long secondsLeft = null;
    if (state == State.SUCCEEDED) {
      percent = 100.0;
    } else if (done != null && total != null && total > 0) {
      percent = Math.min(99.99, Math.floor(1e4 * done / total) / 100);
      if (state == State.RUNNING && rate != null && rate > 0 && total >= done) {
        secondsLeft = Math.ceilDiv(total - done, rate);
      }
    }
    return new TransferDetail(
        brief.namespace(),
        brief.name(),
        brief.kind(),
        brief.source(),
        brief.strategy(),
        seen.strategy()
            .map(
                chosen ->
                    strategyReason(
                        claim,
                        chosen,
                        brief.source(),
                        Meta.annotation(claim, Annotations.CLONE_FALLBACK_REASON)))
            .orElse(null),
        brief.state(),
        brief.phase(),
        phases(Timeline.of(claim), state.over(), now),
        percent,
        done,
        total,
        rate,
        secondsLeft,
        brief.restarts(),
        state == State.WAITING || state == State.ERROR ? brief.reason() : null,
        brief.reason(),
        brief.message());
  }

  static String strategyReason(
      PersistentVolumeClaim target,
      Strategy chosen,
      @Nullable String source,
      Optional<String> fallback) {
    if (fallback.isPresent()) {
      return fallback.get();
    }
    if (chosen == Strategy.SNAPSHOT) {
      if (Optional.ofNullable(source)
          .flatMap(Origin.Stored::parse)
          .filter(Origin.Stored::snapshot)
          .isPresent()) {
        return "The source is a snapshot that the storage system can restore.";
      }
      if (Meta.flag(target, Annotations.CLONE_IN_USE)) {
        return "The source may be in use, so it is read through a snapshot.";
      }
    }
    return "It is the preferred strategy for storage class "
        + Claims.className(target)
        + ", and nothing rules it out.";
  }

  private static List<PhaseTime> phases(Timeline timeline, boolean over, Instant now) {
    List<Timeline.Mark> marks = timeline.marks();
    List<PhaseTime> phases = new ArrayList<>();
    for (int i = 0; i < marks.size() - (over || timeline.ended() ? 1 : 0); i++) {
      Timeline.Mark mark = marks.get(i);
      Instant end = i + 1 < marks.size() ? marks.get(i + 1).at() : now;
      phases.add(
          new PhaseTime(
              mark.phase(),
              mark.at().toString(),
              Math.max(0, Duration.between(mark.at(), end).toMillis()) / 1e3));
    }
    return phases;
  }
}
