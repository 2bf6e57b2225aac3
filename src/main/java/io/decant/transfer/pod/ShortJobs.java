package io.decant.transfer.pod;

import io.decant.api.Key;
import io.decant.kube.write.Writes;
import io.decant.protocol.Report;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.limit.TransferLimiter;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.Waits;
import io.decant.transfer.temporary.Temporaries;
import io.decant.transfer.temporary.TemporaryOwner;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs a job that moves no data in one pod, within the limits on transfers. */
@ApplicationScoped
public class ShortJobs {
  private static final Duration BACKOFF = Duration.ofSeconds(20);

  private final WorkerPods workers;
  private final Temporaries temporaries;
  private final TransferLimiter limiter;
  private final Writes writes;

  @Inject
  ShortJobs(WorkerPods workers, Temporaries temporaries, TransferLimiter limiter, Writes writes) {
    this.workers = workers;
    this.temporaries = temporaries;
    this.limiter = limiter;
    this.writes = writes;
  }

  /** Halts until the job has succeeded, and runs it again after a crash. */
  public Report run(
      TemporaryOwner owner, Key key, Source source, Supplier<WorkerPods.Launch> launch) {
    return run(owner, key, source, launch, _ -> {});
  }

  /** The same, and {@code retrying} hears of each crash before its pod is replaced. */
  public Report run(
      TemporaryOwner owner,
      Key key,
      Source source,
      Supplier<WorkerPods.Launch> launch,
      Consumer<WorkerState.Crashed> retrying) {
    temporaries.discardOutdated(owner);
    Pod pod = workers.find(owner, key).orElseGet(() -> start(owner, source, launch.get()));
    return switch (workers.inspect(pod)) {
      case WorkerState.Succeeded succeeded -> succeeded.report();
      case WorkerState.Failed failed -> throw new Halt(failed.why());
      case WorkerState.Idle idle -> throw new Halt(idle.why());
      case WorkerState.Running _, WorkerState.Restarting _ ->
          throw Reason.WORKER_STARTING.halt("Pod " + key + " is running.");
      case WorkerState.Crashed crashed -> {
        // These jobs keep no count of their tries.
        crashed.failIfOwnFault(Long.MAX_VALUE);
        Optional<Outcome.Explained> pause = crashed.pause(BACKOFF, "");
        if (pause.isEmpty()) {
          retrying.accept(crashed);
          writes.delete(pod);
        }
        throw new Halt(pause.isPresent() ? pause.get() : Waits.cleanup());
      }
    };
  }

  private Pod start(TemporaryOwner owner, Source source, WorkerPods.Launch launch) {
    return limiter.startInTurn(
        owner.object(),
        source,
        launch.pod().nodes(),
        launch.pod().key(),
        turn -> workers.start(owner, launch.with(turn)));
  }
}
