package io.decant.plan.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.cluster.Events;
import io.decant.cluster.Mounts;
import io.decant.cluster.Pods;
import io.decant.cluster.Policy;
import io.decant.cluster.WorkerPod;
import io.decant.cluster.Writes;
import io.decant.plan.Transfer;
import io.decant.plan.Waits;
import io.decant.plan.Work;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.reconcile.Backoff;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Sees the workers that fill a claim through to success: progress, restarts and backoff. */
@ApplicationScoped
public class Filling {
  private static final Backoff RESTARTS = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));

  /** An image is untrusted, so it may set only KubeVirt's own labels, and only valid ones. */
  private static final Pattern IMAGE_LABEL =
      Pattern.compile(
          "(?!cdi\\.)([a-z0-9]+\\.){0,4}kubevirt\\.io/[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
              + "=([A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?)?");

  private final Workers workers;
  private final ProgressReader progress;
  private final Mounts mounts;
  private final Policy policy;
  private final Writes writes;
  private final Events events;

  @Inject
  Filling(
      Workers workers,
      ProgressReader progress,
      Mounts mounts,
      Policy policy,
      Writes writes,
      Events events) {
    this.workers = workers;
    this.progress = progress;
    this.mounts = mounts;
    this.policy = policy;
    this.writes = writes;
    this.events = events;
  }

  /** Mounts the claim in the pod and describes it to the worker. */
  Target target(Work work, PersistentVolumeClaim into, WorkerPod pod, String transferId) {
    return new Target(
        pod.target(into),
        transferId,
        Meta.flag(work.target(), Annotations.REPLACE),
        Claims.requestedBytes(into),
        Claims.block(into) ? 0 : policy.overhead(Claims.className(into)),
        work.request().diskBytes(),
        preallocates(work));
  }

  /** Halts while someone else's pod has the claim. */
  void requireUnused(PersistentVolumeClaim into, Key worker) {
    Optional<Pod> user =
        mounts.users(into).filter(pod -> !Meta.key(pod).equals(worker)).findFirst();
    if (user.isPresent()) {
      throw Halt.waiting(
          "TargetInUse",
          "Pod "
              + Meta.name(user.get())
              + " uses the claim, which is filled only once that pod has ended.");
    }
  }

  /** Starts the pod that writes the claim. It is a restart if an earlier one had got going. */
  Pod start(Work work, Workers.Launch launch) {
    if (begun(work)) {
      work.transfer().note(Annotations.POD_RESTARTS, restarts(work) + 1);
      work.transfer().note(Annotations.POD_PHASE, Pods.PENDING);
      work.transfer().save();
    }
    return workers.start(work.owner(), launch);
  }

  /**
   * The first pod writes the claim and speaks for the transfer. A crash of any restarts them all.
   */
  Outcome supervise(Work work, List<Pod> pods) {
    Transfer transfer = work.transfer();
    List<Run> runs = pods.stream().map(workers::inspect).toList();
    Run lead = runs.getFirst();
    if (lead instanceof Run.Succeeded(Report report)) {
      noteSuccess(work, report);
      return Outcome.done();
    }
    if (!Meta.deleting(pods.getFirst())) {
      transfer.note(Annotations.POD_PHASE, lead.podPhase());
    }
    transfer.note(Annotations.POD_RESTARTS, restarts(work));
    for (Run run : runs) {
      if (run instanceof Run.Failed failed) {
        transfer.note(Annotations.POD_PHASE, Pods.FAILED);
        return failed.why();
      }
    }
    for (Run run : runs) {
      if (run instanceof Run.Crashed crashed) {
        Optional<Outcome.Retry> pause =
            crashed.pause(RESTARTS.after((int) Math.min(restarts(work), 30)));
        return pause.isPresent() ? pause.get() : restart(work, pods, crashed);
      }
    }
    for (Run run : runs) {
      if (run instanceof Run.Idle idle) {
        return idle.why();
      }
    }
    Optional<Report> report = progress.latest(pods.getFirst());
    report.ifPresent(running -> noteProgress(work, running));
    return new Outcome.Waiting(
        Waits.IN_PROGRESS,
        report.map(ProgressReader::describe).orElse("The worker is running."),
        ProgressReader.PERIOD);
  }

  /** Whether the latest worker on record got past Pending. */
  static boolean begun(Work work) {
    return Meta.annotation(work.target(), Annotations.POD_PHASE)
        .filter(phase -> !phase.equals(Pods.PENDING))
        .isPresent();
  }

  static long restarts(Work work) {
    return Meta.number(work.target(), Annotations.POD_RESTARTS).orElse(0L);
  }

  /** The count goes up when the next pod starts, so a crash in between counts once. */
  private Outcome restart(Work work, List<Pod> pods, Run.Crashed crashed) {
    events.warning(work.target(), crashed.reason(), crashed.message());
    work.transfer().note(Annotations.POD_PHASE, Pods.FAILED);
    work.transfer().save();
    pods.forEach(writes::delete);
    return Waits.cleanup();
  }

  private void noteProgress(Work work, Report report) {
    Transfer transfer = work.transfer();
    transfer.note(Annotations.PROGRESS, ProgressReader.percentage(report));
    transfer.note(Annotations.BYTES_DONE, report.doneBytes());
    transfer.note(Annotations.BYTES_TOTAL, report.totalBytes() < 0 ? null : report.totalBytes());
    transfer.note(Annotations.BYTES_PER_SECOND, report.bytesPerSecond());
    if (!report.reason().isEmpty()) {
      events.normal(work.target(), report.reason(), report.message());
    }
  }

  private void noteSuccess(Work work, Report report) {
    noteProgress(work, report);
    work.transfer().note(Annotations.POD_RESTARTS, restarts(work));
    work.transfer().note(Annotations.PREALLOCATED, preallocates(work) ? true : null);
    Map<String, String> labels = new HashMap<>(report.labels());
    labels
        .entrySet()
        .removeIf(label -> !IMAGE_LABEL.matcher(label.getKey() + "=" + label.getValue()).matches());
    work.transfer().inherit(labels);
  }

  private boolean preallocates(Work work) {
    return Objects.requireNonNullElse(work.request().preallocate(), policy.preallocates());
  }
}
