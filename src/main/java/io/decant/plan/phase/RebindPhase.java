package io.decant.plan.phase;

import io.decant.plan.Handover;
import io.decant.plan.Phase;
import io.decant.plan.Slot;
import io.decant.plan.Stage;
import io.decant.plan.Work;
import io.decant.reconcile.Outcome;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Moves the filled volume from the temporary claim to the target. */
@ApplicationScoped
public class RebindPhase implements Phase {
  private final Slots slots;
  private final Handover handover;

  @Inject
  RebindPhase(Slots slots, Handover handover) {
    this.slots = slots;
    this.handover = handover;
  }

  @Override
  public Stage stage() {
    return Stage.REBIND;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    return handover.begin(work.transfer(), slots.get(work, slot));
  }
}
