package io.decant.web.status;

import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.Timeline;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.status.TransferLister;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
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

  static TransferDetail of(TransferLister.Item item, Instant now) {
    TransferRecord record = item.record();
    TransferStatus brief = TransferStatus.of(item);
    TransferState state = record.state();
    CloneChoice choice = record.choice();
    boolean fromSnapshot = record.pinnedSource().filter(Source.Stored::snapshot).isPresent();
    return new TransferDetail(
        brief.namespace(),
        brief.name(),
        brief.kind(),
        brief.source(),
        brief.strategy(),
        choice == null ? null : choice.explain(fromSnapshot, item.className()),
        brief.state(),
        brief.phase(),
        phases(record.timeline(), state.over(), now),
        record.succeeded() ? Double.valueOf(100) : record.progress().percent().orElse(null),
        brief.bytesDone(),
        brief.bytesTotal(),
        brief.bytesPerSecond(),
        state == TransferState.RUNNING ? record.progress().secondsLeft().orElse(null) : null,
        brief.restarts(),
        state == TransferState.WAITING || state == TransferState.ERROR ? brief.reason() : null,
        brief.reason(),
        brief.message());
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
