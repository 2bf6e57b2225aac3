package io.decant.plan.phase;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.plan.Phase;
import io.decant.plan.Placement;
import io.decant.plan.Slot;
import io.decant.plan.Sources;
import io.decant.plan.Stage;
import io.decant.plan.Work;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Has the storage system clone the source claim to a temporary claim. */
@ApplicationScoped
public class CsiClonePhase implements Phase {
  private final Slots slots;
  private final Sources sources;
  private final Placement placement;

  @Inject
  CsiClonePhase(Slots slots, Sources sources, Placement placement) {
    this.slots = slots;
    this.sources = sources;
    this.placement = placement;
  }

  @Override
  public Stage stage() {
    return Stage.CSI_CLONE;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    PersistentVolumeClaim clone = slots.find(work, slot).orElseGet(() -> request(work, slot));
    if (Claims.volumeName(clone).isEmpty()) {
      slots.startOverIfWritten(work);
    }
    slots.requireUsable(clone);
    return Outcome.done();
  }

  private PersistentVolumeClaim request(Work work, Slot slot) {
    PersistentVolumeClaim source = sources.quietClaim(work.source(), work.view());
    return slots.create(
        work,
        slots
            .draft(work, slot, Claims.capacityBytes(source), placement.home(source))
            .editSpec()
            .withNewDataSource(null, source.getKind(), Meta.name(source))
            .endSpec());
  }
}
