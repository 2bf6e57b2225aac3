package io.decant.transfer.pod;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.config.CdiSettings;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Writes;
import io.decant.local.claim.SharedPools;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Backoff;
import io.decant.transfer.limit.TransferLimiter;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.TransferProgress;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.status.Transfer;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Sees the workers that fill a claim through to success: progress, restarts and backoff. */
@ApplicationScoped
public class WorkerSupervisor {
  private static final Backoff RESTARTS = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));

  /** An image is untrusted, so it may set only KubeVirt's own labels, and only valid ones. */
  private static final Pattern IMAGE_LABEL =
      Pattern.compile(
          "(?!cdi\\.)([a-z0-9]+\\.){0,4}kubevirt\\.io/[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
              + "=([A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?)?");

  private final WorkerPods workers;
  private final ProgressReader progress;
  private final Caches caches;
  private final ClaimMounts mounts;
  private final CdiSettings cdiSettings;
  private final Writes writes;
  private final EventRecorder events;
  private final TransferLimiter limiter;

  @Inject
  WorkerSupervisor(
      WorkerPods workers,
      ProgressReader progress,
      Caches caches,
      ClaimMounts mounts,
      CdiSettings cdiSettings,
      Writes writes,
      EventRecorder events,
      TransferLimiter limiter) {
    this.limiter = limiter;
    this.workers = workers;
    this.progress = progress;
    this.caches = caches;
    this.mounts = mounts;
    this.cdiSettings = cdiSettings;
    this.writes = writes;
    this.events = events;
  }

  /**
   * Mounts the claim in the pod and describes it to the worker, which is held to the rate limit.
   */
  public Target target(PhaseContext context, PersistentVolumeClaim into, WorkerPod pod) {
    pod.limitingRate(rateLimit(context));
    return new Target(
        pod.target(into),
        context.transfer().record().attempt(),
        Meta.uid(context.target()),
        context.options().replace() || holdsOnlyOwnWork(context, into),
        Claims.requestedBytes(into),
        Claims.block(into) ? 0 : cdiSettings.overhead(Claims.className(into)),
        context.request().diskBytes(),
        preallocates(context),
        SharedPools.of(into, caches).orElse(null));
  }

  /** Halts while someone else's pod has the claim. */
  public void requireUnused(PersistentVolumeClaim into, Key worker) {
    Optional<Pod> user =
        mounts.users(into).filter(pod -> !Meta.key(pod).equals(worker)).findFirst();
    if (user.isPresent()) {
      throw Reason.TARGET_IN_USE.halt(
          "Pod "
              + Meta.name(user.get())
              + " uses the claim, which is filled only once that pod has ended.");
    }
  }

  /** Halts until the limits on transfers let the pod start on these nodes. */
  public Pod startInTurn(PhaseContext context, WorkerPods.Launch launch, Set<String> nodes) {
    return limiter.startInTurn(
        context.target(),
        context.request().source(),
        nodes,
        launch.pod().key(),
        turn -> start(context, launch.with(turn)));
  }

  /** Starts the pod that writes the claim. It is a restart if an earlier one had got going. */
  public Pod start(PhaseContext context, WorkerPods.Launch launch) {
    Transfer transfer = context.transfer();
    if (transfer.record().worker().begun()) {
      transfer.updateWorker(worker -> worker.replaced().inPhase(Pods.PENDING));
      transfer.save();
    }
    return workers.start(context.owner(), launch);
  }

  /**
   * The first pod writes the claim and speaks for the transfer. A crash of any restarts them all.
   */
  public Outcome supervise(PhaseContext context, List<Pod> pods) {
    Transfer transfer = context.transfer();
    List<WorkerState> states = pods.stream().map(workers::inspect).toList();
    Pod writer = pods.getFirst();
    if (states.getFirst() instanceof WorkerState.Succeeded(Report report)) {
      recordSuccess(context, report);
      return Outcome.done();
    }
    for (WorkerState state : states) {
      if (state instanceof WorkerState.Idle(Outcome.Explained why)
          && why.is(Reason.NODE_NOT_READY)) {
        transfer.update(next -> next.lastFault(TransferRecord.Explanation.of(why)));
        return why;
      }
    }
    if (!Meta.deleting(writer)) {
      transfer.updateWorker(worker -> worker.inPhase(states.getFirst().podPhase()));
    }
    if (states.getFirst() instanceof WorkerState.Restarting(Outcome.Explained why)) {
      transfer.update(next -> next.lastFault(TransferRecord.Explanation.of(why)));
      return why;
    }
    for (WorkerState state : states) {
      if (state instanceof WorkerState.Failed failed) {
        transfer.updateWorker(worker -> worker.inPhase(Pods.FAILED));
        return failed.why();
      }
    }
    for (WorkerState state : states) {
      if (state instanceof WorkerState.Crashed crashed) {
        return restart(context, pods, crashed);
      }
    }
    // A volume that an earlier worker could mount and this one cannot has been damaged since.
    if (!transfer.record().inPlace() && transfer.record().worker().restarts() > 0) {
      Optional<WorkerState.Crashed> unmountable = workers.unmountable(writer);
      if (unmountable.isPresent()) {
        return restart(context, pods, unmountable.get());
      }
    }
    for (WorkerState state : states) {
      if (state instanceof WorkerState.Idle idle) {
        return idle.why();
      }
    }
    writes.annotate(
        writer, Collections.singletonMap(Annotations.RATE_LIMIT, rateLimit(context).orElse(null)));
    Optional<Report> report = progress.latest(writer);
    report.ifPresent(running -> recordProgress(context, running, false));
    return Reason.IN_PROGRESS.outcome(
        report.map(ProgressReader::describe).orElse("The worker is running."),
        ProgressReader.PERIOD);
  }

  /** What a running worker last said beside its figures, if it gave a reason for it. */
  public Optional<Report> notice(Pod pod) {
    return progress.latest(pod).filter(report -> !report.reason().isEmpty());
  }

  /** The count goes up when the next pod starts, so a crash in between counts once. */
  private Outcome restart(PhaseContext context, List<Pod> pods, WorkerState.Crashed crashed) {
    Transfer transfer = context.transfer();
    long evictions = transfer.record().worker().evictions();
    crashed.failIfEvictedTooOften(evictions);
    crashed.failIfOwnFault(transfer.record().worker().restarts());
    transfer.update(next -> next.lastFault(TransferRecord.Explanation.of(crashed.why())));
    Duration delay = RESTARTS.after((int) Math.min(transfer.record().worker().restarts(), 30));
    Optional<Outcome.Explained> pause =
        crashed.pause(delay, " The next try is at " + crashed.at().plus(delay) + ".");
    if (pause.isPresent()) {
      return pause.get();
    }
    transfer.updateWorker(worker -> worker.inPhase(Pods.FAILED));
    // The next worker cannot go on from what these leave.
    if (crashed.why().is(Reason.CLONE_SOURCE_CHANGED) || crashed.why().is(Reason.VOLUME_DAMAGED)) {
      transfer.beginNewAttempt();
    }
    transfer.save();
    pods.forEach(writes::delete);
    if (crashed.why().is(Reason.EVICTED)) {
      transfer.updateWorker(worker -> worker.withEvictions(evictions + 1));
    }
    return Waits.cleanup();
  }

  private void recordProgress(PhaseContext context, Report report, boolean preallocated) {
    context.transfer().update(next -> next.progress(TransferProgress.of(report, preallocated)));
    // A worker that resumes has bytes done before any has moved.
    if (report.bytesPerSecond() > 0) {
      context.transfer().update(next -> next.lastFault(null));
    }
    if (!report.reason().isEmpty() && report.state() == Report.State.RUNNING) {
      events.normal(context.target(), report.reason(), report.message());
    }
  }

  private void recordSuccess(PhaseContext context, Report report) {
    Transfer transfer = context.transfer();
    recordProgress(context, report, preallocates(context));
    transfer.update(
        next ->
            next.lastFault(null)
                .warning(
                    report.reason().isEmpty()
                        ? null
                        : new TransferRecord.Explanation(report.reason(), report.message())));
    // The transfer goes on until the volume is the claim's, and only then is its worker Succeeded.
    transfer.updateWorker(worker -> worker.inPhase(Pods.RUNNING));
    Map<String, String> labels = new HashMap<>(report.labels());
    labels
        .entrySet()
        .removeIf(label -> !IMAGE_LABEL.matcher(label.getKey() + "=" + label.getValue()).matches());
    transfer.inherit(labels);
  }

  /**
   * A finished device bears no receipt, so its next worker would take it for someone's data. That
   * cannot be so of a device made for a temporary claim. A blank one has nothing to write.
   */
  private boolean holdsOnlyOwnWork(PhaseContext context, PersistentVolumeClaim into) {
    return !context.transfer().record().inPlace()
        && Claims.block(into)
        && context.transfer().record().worker().phase() != null
        && !context.request().source().readsNothing()
        && caches.volumeOf(into).filter(volume -> Claims.provisionedFor(volume, into)).isPresent();
  }

  /** As the worker reads it. */
  private Optional<String> rateLimit(PhaseContext context) {
    return context
        .transfer()
        .controls()
        .or(cdiSettings.cdiOrDefault())
        .bytesPerSecond()
        .filter(limit -> limit != TransferControls.UNLIMITED)
        .map(String::valueOf);
  }

  private boolean preallocates(PhaseContext context) {
    return context.request().content() != Job.Content.ARCHIVE
        && Objects.requireNonNullElse(context.request().preallocate(), cdiSettings.preallocates());
  }
}
