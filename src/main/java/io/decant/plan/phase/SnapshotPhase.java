package io.decant.plan.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.cluster.Caches;
import io.decant.cluster.Events;
import io.decant.cluster.Resources;
import io.decant.plan.Phase;
import io.decant.plan.Slot;
import io.decant.plan.Sources;
import io.decant.plan.Stage;
import io.decant.plan.Temporaries;
import io.decant.plan.Waits;
import io.decant.plan.Work;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.storage.Profiles;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Takes a temporary snapshot of the source claim. */
@ApplicationScoped
public class SnapshotPhase implements Phase {
  private final Caches caches;
  private final Resources resources;
  private final Temporaries temporaries;
  private final Slots slots;
  private final Sources sources;
  private final Profiles profiles;
  private final Events events;

  @Inject
  SnapshotPhase(
      Caches caches,
      Resources resources,
      Temporaries temporaries,
      Slots slots,
      Sources sources,
      Profiles profiles,
      Events events) {
    this.caches = caches;
    this.resources = resources;
    this.temporaries = temporaries;
    this.slots = slots;
    this.sources = sources;
    this.profiles = profiles;
    this.events = events;
  }

  @Override
  public Stage stage() {
    return Stage.SNAPSHOT;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    VolumeSnapshot snapshot =
        temporaries
            .find(work.owner(), resources.snapshots(), work.snapshotKey())
            .orElseGet(() -> take(work));
    if (Meta.deleting(snapshot)) {
      throw slots.startOver(work, Waits.cleanup());
    }
    if (snapshot.status().creationTime() != null) {
      return Outcome.done();
    }
    if (!inUseAllowed(work)) {
      slots.startOverIfWritten(work);
    }
    return unready(snapshot);
  }

  /** What to say of a temporary snapshot that cannot be restored yet. */
  static Outcome.Explained unready(VolumeSnapshot snapshot) {
    return snapshot
        .fault()
        .<Outcome.Explained>map(
            fault ->
                new Outcome.Retry(
                    "SnapshotFailed", "The snapshot of the source is failing: " + fault))
        .orElse(
            new Outcome.Waiting(
                Waits.IN_PROGRESS, "The storage system is taking a snapshot of the source."));
  }

  private VolumeSnapshot take(Work work) {
    PersistentVolumeClaim source =
        inUseAllowed(work)
            ? sources.readyClaim(work.source(), work.view())
            : sources.quietClaim(work.source(), work.view());
    String driver = caches.volumeOf(source).map(Claims::driver).orElse("");
    String snapshotClass =
        profiles
            .snapshotClass(driver, Claims.className(work.target()))
            .orElseThrow(
                () ->
                    Halt.retry(
                        "SnapshotFailed",
                        "No VolumeSnapshotClass serves the driver \"" + driver + "\"."));
    events.normal(
        work.target(),
        "VolumeSnapshotClassSelected",
        "The snapshot uses class " + snapshotClass + ".");
    VolumeSnapshot snapshot = new VolumeSnapshot();
    snapshot.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(work.snapshotKey().namespace())
            .withName(work.snapshotKey().name())
            .build());
    snapshot.setSpec(
        new VolumeSnapshot.Spec(new VolumeSnapshot.Source(Meta.name(source)), snapshotClass));
    return temporaries.create(work.owner(), snapshot);
  }

  private static boolean inUseAllowed(Work work) {
    return Meta.flag(work.target(), Annotations.CLONE_IN_USE);
  }
}
