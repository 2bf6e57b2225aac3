package io.decant.transfer.phase;

import io.decant.reconcile.Outcome;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.PhaseContext;

/** One step of a plan. Every pass runs a plan from its start, so a finished phase just says so. */
public interface Phase {
  PhaseName name();

  /** Takes the next step on the claim in {@code slot}. May halt instead of returning. */
  Outcome advance(PhaseContext context, ClaimRole role);
}
