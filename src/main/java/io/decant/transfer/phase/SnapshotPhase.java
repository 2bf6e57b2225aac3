package io.decant.transfer.phase;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.EventRecorder;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Takes a temporary snapshot of the source claim. */
@ApplicationScoped
public class SnapshotPhase implements Phase {
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final Temporaries temporaries;
  private final PhaseClaims claims;
  private final CloneSources sources;
  private final StorageProfiles profiles;
  private final EventRecorder events;

  @Inject
  SnapshotPhase(
      Caches caches,
      CustomResourceCaches resources,
      Temporaries temporaries,
      PhaseClaims claims,
      CloneSources sources,
      StorageProfiles profiles,
      EventRecorder events) {
    this.caches = caches;
    this.resources = resources;
    this.temporaries = temporaries;
    this.claims = claims;
    this.sources = sources;
    this.profiles = profiles;
    this.events = events;
  }

  @Override
  public PhaseName name() {
    return PhaseName.SNAPSHOT;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    VolumeSnapshot snapshot =
        temporaries
            .find(context.owner(), resources.snapshots(), context.snapshotKey())
            .orElseGet(() -> take(context));
    if (Meta.deleting(snapshot)) {
      throw claims.startOver(context, Waits.cleanup());
    }
    if (snapshot.status().creationTime() != null) {
      return Outcome.done();
    }
    if (!context.options().cloneInUse()) {
      claims.startOverIfWritten(context);
    }
    return unready(snapshot);
  }

  /** What to say of a temporary snapshot that cannot be restored yet. */
  static Outcome.Explained unready(VolumeSnapshot snapshot) {
    return snapshot
        .fault()
        .<Outcome.Explained>map(
            fault ->
                Reason.SNAPSHOT_FAILED.outcome(
                    "Snapshot " + Meta.key(snapshot) + " of the source is failing: " + fault))
        .orElse(
            Reason.IN_PROGRESS.outcome("The storage system is taking a snapshot of the source."));
  }

  private VolumeSnapshot take(PhaseContext context) {
    PersistentVolumeClaim source =
        context.options().cloneInUse()
            ? sources.readyClaim(context.source(), context.view())
            : sources.quietClaim(context.source(), context.view());
    String driver = caches.volumeOf(source).map(Claims::driver).orElse("");
    String snapshotClass =
        profiles
            .snapshotClass(driver, Claims.className(context.target()))
            .orElseThrow(
                () ->
                    Reason.SNAPSHOT_FAILED.halt(
                        "No VolumeSnapshotClass serves the driver \"" + driver + "\"."));
    events.normal(
        context.target(),
        "VolumeSnapshotClassSelected",
        "The snapshot uses class " + snapshotClass + ".");
    VolumeSnapshot snapshot = new VolumeSnapshot();
    snapshot.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(context.snapshotKey().namespace())
            .withName(context.snapshotKey().name())
            .build());
    snapshot.setSpec(
        new VolumeSnapshot.Spec(VolumeSnapshot.Source.claim(Meta.name(source)), snapshotClass));
    return temporaries.create(context.owner(), snapshot);
  }
}
