package io.decant.plan.phase;

import io.decant.cluster.Pods;
import io.decant.protocol.Report;
import io.decant.reconcile.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** What a worker pod has come to. */
public sealed interface Run {
  /** Not running yet, or being deleted. */
  record Idle(Outcome.Waiting why) implements Run {}

  record Running() implements Run {}

  /** The worker has verified and synced its work. */
  record Succeeded(Report report) implements Run {}

  /** It ended in a way that another attempt may mend. */
  record Crashed(String reason, String message, Instant at) implements Run {
    /** What to tell the user until {@code delay} has passed; empty once it has. */
    public Optional<Outcome.Retry> pause(Duration delay) {
      Instant next = at.plus(delay);
      Duration left = Duration.between(Instant.now(), next);
      return left.isPositive()
          ? Optional.of(
              new Outcome.Retry(reason, message + " The next try is at " + next + ".", left))
          : Optional.empty();
    }
  }

  /** No attempt will work. */
  record Failed(Outcome.Failed why) implements Run {}

  /** The pod's phase as this state implies it. */
  default String podPhase() {
    return switch (this) {
      case Idle _ -> Pods.PENDING;
      case Running _ -> Pods.RUNNING;
      case Succeeded _ -> Pods.SUCCEEDED;
      case Crashed _, Failed _ -> Pods.FAILED;
    };
  }
}
