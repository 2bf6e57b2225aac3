package io.decant.transfer.phase;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.Caches;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Stale;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.plan.PhaseContext;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.Optional;

/** Restores a snapshot, the user's or a temporary one, to a temporary claim. */
@ApplicationScoped
public class SnapshotClonePhase implements Phase {
  private final Caches caches;
  private final PhaseClaims claims;
  private final CloneSources sources;
  private final TemporarySizes sizes;

  @Inject
  SnapshotClonePhase(
      Caches caches, PhaseClaims claims, CloneSources sources, TemporarySizes sizes) {
    this.sizes = sizes;
    this.caches = caches;
    this.claims = claims;
    this.sources = sources;
  }

  @Override
  public PhaseName name() {
    return PhaseName.SNAPSHOT_CLONE;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    claims.requireUsable(claims.find(context, role).orElseGet(() -> restore(context, role)));
    return Outcome.done();
  }

  private PersistentVolumeClaim restore(PhaseContext context, ClaimRole role) {
    VolumeSnapshot snapshot = readySnapshot(context);
    Optional<PersistentVolumeClaim> original = sources.takenFrom(snapshot);
    long bytes =
        snapshot.restoreBytes() > 0
            ? snapshot.restoreBytes()
            : Claims.requestedBytes(context.target());
    PersistentVolumeClaimBuilder draft =
        claims
            .draft(context, role, bytes, sources.home(snapshot))
            .editSpec()
            .withNewDataSource(VolumeSnapshot.GROUP, snapshot.getKind(), Meta.name(snapshot))
            .endSpec();
    if (role == ClaimRole.RESTORED) {
      boolean block =
          sources
              .block(snapshot, context.view())
              .orElse(Claims.block(original.orElse(context.target())));
      String ownClass =
          context.source().snapshot() ? null : original.map(Claims::className).orElse(null);
      draft
          .editSpec()
          .withAccessModes("ReadWriteOnce")
          .withVolumeMode(block ? Claims.BLOCK : Claims.FILESYSTEM)
          .withStorageClassName(ownClass != null ? ownClass : classFor(snapshot, context))
          .endSpec();
    } else {
      // The claim that a user's snapshot was taken from may have grown since.
      PersistentVolumeClaim model =
          original.filter(claim -> Claims.requestedBytes(claim) <= bytes).orElseGet(draft::build);
      draft.editMetadata().addToAnnotations(sizes.growthMark(context, model)).endMetadata();
    }
    return claims.create(context, draft);
  }

  private VolumeSnapshot readySnapshot(PhaseContext context) {
    if (context.source().snapshot()) {
      return sources.readySnapshot(context.source(), context.view());
    }
    VolumeSnapshot own =
        sources
            .snapshot(context.snapshotKey(), context.view())
            .orElseThrow(() -> new Stale("The snapshot is gone."));
    if (sources.notReady(own, context.view()).isPresent()) {
      throw new Halt(SnapshotPhase.unready(own));
    }
    return own;
  }

  private String classFor(VolumeSnapshot snapshot, PhaseContext context) {
    String driver =
        sources
            .content(snapshot, context.view())
            .map(VolumeSnapshotContent.Spec::driver)
            .orElse("");
    // The class that it was taken in is the likeliest to restore it without a copy.
    Optional<String> original = sources.takenFrom(snapshot).map(Claims::className);
    return caches.classes().list().stream()
        .filter(storageClass -> storageClass.getProvisioner().equals(driver))
        .map(Meta::name)
        .min(
            Comparator.<String, Boolean>comparing(name -> !original.equals(Optional.of(name)))
                .thenComparing(Comparator.naturalOrder()))
        .orElseThrow(
            () ->
                Reason.NO_PROVISIONER_MATCH.halt(
                    "No storage class can restore a snapshot of driver \"" + driver + "\"."));
  }
}
