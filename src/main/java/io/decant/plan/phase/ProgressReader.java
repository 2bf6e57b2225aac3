package io.decant.plan.phase;

import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.cluster.Live;
import io.decant.cluster.WorkerPod;
import io.decant.protocol.Report;
import io.decant.protocol.Wire;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reads running workers' reports from their logs, at a pace that the API server does not feel. */
@ApplicationScoped
public class ProgressReader {
  static final Duration PERIOD = Duration.ofSeconds(2);

  private record Reading(Instant at, Optional<Report> report) {}

  private final Live live;
  private final Map<String, Reading> byPod = new ConcurrentHashMap<>();

  @Inject
  ProgressReader(Live live) {
    this.live = live;
  }

  /** Empty at first: a transfer that ends within moments costs no read at all. */
  Optional<Report> latest(Pod pod) {
    Instant now = Instant.now();
    Reading known = byPod.computeIfAbsent(Meta.uid(pod), _ -> new Reading(now, Optional.empty()));
    if (now.isBefore(known.at().plus(PERIOD.dividedBy(2)))) {
      return known.report();
    }
    Optional<Report> report =
        live.logTail(pod, WorkerPod.CONTAINER, 8).reversed().stream()
            .flatMap(line -> Wire.report(line).stream())
            // The last report counts only once the worker has ended.
            .filter(seen -> seen.state() == Report.State.RUNNING)
            .findFirst()
            .or(known::report);
    byPod.put(Meta.uid(pod), new Reading(now, report));
    byPod.values().removeIf(reading -> reading.at().isBefore(now.minusSeconds(60)));
    return report;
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

  /** Never 100%, which only success shows. */
  static String percentage(Report report) {
    return report.totalBytes() <= 0
        ? "N/A"
        : String.format(
            Locale.ROOT,
            "%.2f%%",
            Math.min(99.99, 100.0 * report.doneBytes() / report.totalBytes()));
  }
}
