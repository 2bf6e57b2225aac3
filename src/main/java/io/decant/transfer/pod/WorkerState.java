package io.decant.transfer.pod;

import io.decant.kube.Pods;
import io.decant.protocol.Report;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** What a worker pod has come to. */
public sealed interface WorkerState {
  /** Not running yet, or being deleted. */
  record Idle(Outcome.Explained why) implements WorkerState {}

  record Running() implements WorkerState {}

  /** The worker has verified and synced its work. */
  record Succeeded(Report report) implements WorkerState {}

  /** It ended in a way that another worker may mend. */
  record Crashed(Outcome.Explained why, Instant at) implements WorkerState {
    /** What evicts one worker will evict the next, so the third eviction is the last. */
    public void failIfEvictedTooOften(long earlierEvictions) {
      if (why.is(Reason.EVICTED) && earlierEvictions >= 2) {
        throw Halt.failed(why.reason(), "The worker was evicted three times. " + why.message());
      }
    }

    /** A bug may be a race, and so gets two more tries, but no retry mends it for good. */
    public void failIfOwnFault(long restarts) {
      if (why.is(Reason.INTERNAL_ERROR) && restarts >= 2) {
        throw Halt.failed(why.reason(), why.message() + " It is not tried again.");
      }
    }

    /** What to tell the user until {@code delay} has passed; empty once it has. */
    public Optional<Outcome.Explained> pause(Duration delay, String addition) {
      Duration left = Duration.between(Instant.now(), at.plus(delay));
      return left.isPositive()
          ? Optional.of(new Outcome.Retry(why.reason(), why.message() + addition, left))
          : Optional.empty();
    }
  }

  /** It has failed, and the kubelet will run it again in the same pod. */
  record Restarting(Outcome.Explained why) implements WorkerState {}

  /** No worker will succeed. */
  record Failed(Outcome.Failed why) implements WorkerState {}

  /** The pod's phase as this state implies it. */
  default String podPhase() {
    return switch (this) {
      case Idle _ -> Pods.PENDING;
      case Running _, Restarting _ -> Pods.RUNNING;
      case Succeeded _ -> Pods.SUCCEEDED;
      case Crashed _, Failed _ -> Pods.FAILED;
    };
  }
}
