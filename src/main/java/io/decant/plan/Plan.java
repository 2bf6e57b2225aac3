package io.decant.plan;

import io.decant.api.Strategy;
import java.util.List;
import java.util.Optional;

/**
 * How a claim will be filled.
 *
 * @param strategy empty for an import
 * @param fallback why the clone is not done in the preferred way
 */
public record Plan(Optional<Strategy> strategy, List<Step> steps, Optional<Fallback> fallback) {
  /** One phase, and the claim that it works on. */
  public record Step(Stage stage, Slot slot) {}

  /** An event's reason and message. */
  public record Fallback(String reason, String message) {}

  /** Whether a copy reads a restored snapshot in place of the origin itself. */
  public boolean readsRestoredClaim() {
    return steps.stream().anyMatch(step -> step.slot() == Slot.RESTORED);
  }
}
