package io.decant.transfer.plan;

import io.decant.api.Strategy;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.PhaseName;
import java.util.List;
import java.util.Optional;

/**
 * How a claim will be filled.
 *
 * @param strategy empty for an import
 * @param throughSnapshot whether the source may be in use, and so is read through a snapshot
 * @param fallback why the clone is not done in the preferred way
 */
public record Plan(
    Optional<Strategy> strategy,
    boolean throughSnapshot,
    List<Step> steps,
    Optional<Fallback> fallback) {
  /** One phase, and the claim that it works on. */
  public record Step(PhaseName phase, ClaimRole role) {}

  /** An event's reason and message. */
  public record Fallback(String reason, String message) {}

  /** What to record of a clone's plan. */
  public Optional<CloneChoice> choice() {
    return strategy.map(
        chosen ->
            new CloneChoice(
                chosen,
                throughSnapshot,
                fallback.map(Fallback::message).orElse(null),
                false,
                usesNodeCopy() ? "" : null));
  }

  public boolean usesNodeCopy() {
    return steps.getFirst().phase() == PhaseName.NODE_COPY;
  }

  /** Whether a copy reads a restored snapshot in place of the origin itself. */
  public boolean readsRestoredClaim() {
    return steps.stream().anyMatch(step -> step.role() == ClaimRole.RESTORED);
  }
}
