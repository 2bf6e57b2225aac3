package io.decant.transfer.phase;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.reconcile.Outcome;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.plan.PhaseContext;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Has the storage system clone the source claim to a temporary claim. */
@ApplicationScoped
public class CsiClonePhase implements Phase {
  private final PhaseClaims claims;
  private final CloneSources sources;
  private final ClaimPlacement placement;
  private final TemporarySizes sizes;

  @Inject
  CsiClonePhase(
      PhaseClaims claims, CloneSources sources, ClaimPlacement placement, TemporarySizes sizes) {
    this.sizes = sizes;
    this.claims = claims;
    this.sources = sources;
    this.placement = placement;
  }

  @Override
  public PhaseName name() {
    return PhaseName.CSI_CLONE;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    PersistentVolumeClaim clone =
        claims.find(context, role).orElseGet(() -> request(context, role));
    if (Claims.volumeName(clone).isEmpty()) {
      claims.startOverIfWritten(context);
    }
    claims.requireUsable(clone);
    return Outcome.done();
  }

  private PersistentVolumeClaim request(PhaseContext context, ClaimRole role) {
    PersistentVolumeClaim source = sources.quietClaim(context.source(), context.view());
    return claims.create(
        context,
        claims
            .draft(context, role, Claims.capacityBytes(source), placement.home(source))
            .editMetadata()
            .addToAnnotations(sizes.growthMark(context, source))
            .endMetadata()
            .editSpec()
            .withNewDataSource(null, source.getKind(), Meta.name(source))
            .endSpec());
  }
}
