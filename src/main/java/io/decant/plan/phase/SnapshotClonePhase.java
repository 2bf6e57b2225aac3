package io.decant.plan.phase;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.cluster.Caches;
import io.decant.cluster.Stale;
import io.decant.plan.Phase;
import io.decant.plan.Slot;
import io.decant.plan.Sources;
import io.decant.plan.Stage;
import io.decant.plan.Work;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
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
  private final Slots slots;
  private final Sources sources;

  @Inject
  SnapshotClonePhase(Caches caches, Slots slots, Sources sources) {
    this.caches = caches;
    this.slots = slots;
    this.sources = sources;
  }

  @Override
  public Stage stage() {
    return Stage.SNAPSHOT_CLONE;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    slots.requireUsable(slots.find(work, slot).orElseGet(() -> restore(work, slot)));
    return Outcome.done();
  }

  private PersistentVolumeClaim restore(Work work, Slot slot) {
    VolumeSnapshot snapshot = readySnapshot(work);
    Optional<PersistentVolumeClaim> original = sources.takenFrom(snapshot);
    long bytes =
        snapshot.restoreBytes() > 0
            ? snapshot.restoreBytes()
            : Claims.requestedBytes(work.target());
    PersistentVolumeClaimBuilder draft =
        slots
            .draft(work, slot, bytes, sources.home(snapshot))
            .editSpec()
            .withNewDataSource(VolumeSnapshot.GROUP, snapshot.getKind(), Meta.name(snapshot))
            .endSpec();
    if (slot == Slot.RESTORED) {
      boolean block =
          sources.block(snapshot, work.view()).orElse(Claims.block(original.orElse(work.target())));
      String ownClass =
          work.source().snapshot() ? null : original.map(Claims::className).orElse(null);
      draft
          .editSpec()
          .withAccessModes("ReadWriteOnce")
          .withVolumeMode(block ? Claims.BLOCK : Claims.FILESYSTEM)
          .withStorageClassName(ownClass != null ? ownClass : classFor(snapshot, work))
          .endSpec();
    }
    return slots.create(work, draft);
  }

  private VolumeSnapshot readySnapshot(Work work) {
    if (work.source().snapshot()) {
      return sources.readySnapshot(work.source(), work.view());
    }
    VolumeSnapshot own =
        sources
            .snapshot(work.snapshotKey(), work.view())
            .orElseThrow(() -> new Stale("The snapshot is gone."));
    if (sources.notReady(own, work.view()).isPresent()) {
      throw new Halt(SnapshotPhase.unready(own));
    }
    return own;
  }

  private String classFor(VolumeSnapshot snapshot, Work work) {
    String driver =
        sources.content(snapshot, work.view()).map(VolumeSnapshotContent.Spec::driver).orElse("");
    return caches.classes().list().stream()
        .filter(storageClass -> storageClass.getProvisioner().equals(driver))
        .map(Meta::name)
        .min(Comparator.naturalOrder())
        .orElseThrow(
            () ->
                Halt.retry(
                    "NoProvisionerMatch",
                    "No storage class can restore a snapshot of driver \"" + driver + "\"."));
  }
}
