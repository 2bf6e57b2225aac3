package io.decant.transfer.phase;

import io.decant.reconcile.Outcome;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.PhaseContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Moves the filled volume from the temporary claim to the target. */
@ApplicationScoped
public class RebindPhase implements Phase {
  private final PhaseClaims claims;
  private final VolumeRebinder rebinder;

  @Inject
  RebindPhase(PhaseClaims claims, VolumeRebinder rebinder) {
    this.claims = claims;
    this.rebinder = rebinder;
  }

  @Override
  public PhaseName name() {
    return PhaseName.REBIND;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    return rebinder.begin(context.transfer(), claims.get(context, role));
  }
}
