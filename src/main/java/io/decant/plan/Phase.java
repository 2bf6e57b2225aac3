package io.decant.plan;

import io.decant.reconcile.Outcome;

/** One step of a plan. Every pass runs a plan from its start, so a finished phase just says so. */
public interface Phase {
  Stage stage();

  /** Takes the next step on the claim in {@code slot}. May halt instead of returning. */
  Outcome advance(Work work, Slot slot);
}
