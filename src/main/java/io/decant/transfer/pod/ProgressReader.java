package io.decant.transfer.pod;

import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.kube.write.LiveReader;
import io.decant.protocol.Report;
import io.decant.protocol.Wire;
import io.decant.runtime.Blocking;
import io.decant.runtime.NodeCalls;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;

/** Reads running workers' reports from their logs, at a pace that the API server does not feel. */
@ApplicationScoped
public class ProgressReader {
  public static final Duration PERIOD = Duration.ofSeconds(2);

  /** After this long without a new byte, the last rate predicts nothing. */
  private static final Duration STALLED = Duration.ofSeconds(10);

  /** {@code advanced} is when the count of bytes last changed. */
  private record Reading(Instant at, Instant advanced, Optional<Report> report) {
    Reading next(Optional<Report> read, Instant now) {
      boolean same =
          read.isEmpty() || read.map(Report::doneBytes).equals(report.map(Report::doneBytes));
      return new Reading(now, same ? advanced : now, read.or(this::report));
    }

    Optional<Report> shown(Instant now) {
      return now.isAfter(advanced.plus(STALLED)) ? report.map(Report::withoutRate) : report;
    }
  }

  private final LiveReader live;
  private final NodeCalls<List<String>> calls;
  private final Map<String, Reading> byPod = new ConcurrentHashMap<>();

  @Inject
  ProgressReader(LiveReader live, @Blocking ExecutorService threads, WorkQueue queue) {
    this.live = live;
    this.calls = new NodeCalls<>(threads, queue);
  }

  /** Empty at first: a transfer that ends within moments costs no read at all. */
  Optional<Report> latest(Pod pod) {
    Instant now = Instant.now();
    String uid = Meta.uid(pod);
    Reading known = byPod.computeIfAbsent(uid, _ -> new Reading(now, now, Optional.empty()));
    if (now.isBefore(known.at().plus(PERIOD.dividedBy(2)))) {
      return known.shown(now);
    }
    Reading reading =
        calls
            .result(
                String.valueOf(pod.getSpec().getNodeName()),
                uid,
                uid,
                () -> live.logTail(pod, WorkerPod.CONTAINER, 8))
            .map(lines -> known.next(lastRunning(lines), now))
            .orElse(known);
    byPod.put(uid, reading);
    byPod.values().removeIf(old -> old.at().isBefore(now.minusSeconds(60)));
    return reading.shown(now);
  }

  /** The final report counts only once the worker has ended. */
  private static Optional<Report> lastRunning(List<String> lines) {
    return lines.reversed().stream()
        .flatMap(line -> Wire.report(line).stream())
        .filter(seen -> seen.state() == Report.State.RUNNING)
        .findFirst();
  }

  /** For example {@code 1.0 GiB of 4.0 GiB at 100.0 MiB/s, 31 s left}. */
  static String describe(Report report) {
    StringBuilder text = new StringBuilder(Sizes.human(report.doneBytes()));
    if (report.totalBytes() > 0) {
      text.append(" of ").append(Sizes.human(report.totalBytes()));
    }
    if (report.bytesPerSecond() > 0) {
      text.append(" at ").append(Sizes.human(report.bytesPerSecond())).append("/s");
      if (report.totalBytes() > report.doneBytes()) {
        text.append(", ")
            .append(Math.ceilDiv(report.totalBytes() - report.doneBytes(), report.bytesPerSecond()))
            .append(" s left");
      }
    }
    return text.append(". ").append(report.message()).toString().strip();
  }
}
