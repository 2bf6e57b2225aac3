package io.decant.transfer.plan;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.local.claim.GroupPlacement;
import io.decant.local.snapshot.SnapshotHandle;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.Waits;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/** Looks at the claims and snapshots that clones read. */
@ApplicationScoped
public class CloneSources {
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final TransferRecords records;
  private final ClaimMounts mounts;
  private final ClaimPlacement placement;

  @Inject
  CloneSources(
      Caches caches,
      CustomResourceCaches resources,
      TransferRecords records,
      ClaimMounts mounts,
      ClaimPlacement placement) {
    this.caches = caches;
    this.resources = resources;
    this.records = records;
    this.mounts = mounts;
    this.placement = placement;
  }

  public Optional<PersistentVolumeClaim> claim(Key key, CacheView view) {
    return view.source(caches.claims(), key);
  }

  public Optional<VolumeSnapshot> snapshot(Key key, CacheView view) {
    return view.get(resources.snapshots(), key);
  }

  public Optional<? extends HasMetadata> find(Source.Stored origin, CacheView view) {
    return origin.snapshot() ? snapshot(origin.key(), view) : claim(origin.key(), view);
  }

  public void requireReady(Source.Stored origin, CacheView view) {
    if (origin.snapshot()) {
      readySnapshot(origin, view);
    } else {
      readyClaim(origin, view);
    }
  }

  /** Halts unless the claim exists and holds its finished data. */
  public PersistentVolumeClaim readyClaim(Source.Stored origin, CacheView view) {
    var claim = claim(origin.key(), view).orElseThrow(() -> new Halt(Waits.sourceMissing(origin)));
    haltIf(notReady(claim, view).map(cause -> Waits.sourceNotReady(origin, cause)));
    return claim;
  }

  /** The same, and nothing may be writing to it. */
  public PersistentVolumeClaim quietClaim(Source.Stored origin, CacheView view) {
    var claim = readyClaim(origin, view);
    haltIf(mounts.writer(origin.key()).map(pod -> Waits.sourceInUse(origin, pod)));
    return claim;
  }

  /** Halts unless the snapshot exists and can be restored. */
  public VolumeSnapshot readySnapshot(Source.Stored origin, CacheView view) {
    var snapshot =
        snapshot(origin.key(), view).orElseThrow(() -> new Halt(Waits.sourceMissing(origin)));
    haltIf(notReady(snapshot, view).map(cause -> Waits.sourceNotReady(origin, cause)));
    return snapshot;
  }

  /** A pod that has the origin mounted writable. */
  public Optional<String> writer(Source.Stored origin, CacheView view) {
    return claim(origin.key(), view).map(Meta::key).flatMap(mounts::writer);
  }

  public Optional<String> notReady(PersistentVolumeClaim claim, CacheView view) {
    if (Meta.deleting(claim)) {
      return Optional.of("is being deleted");
    }
    if (!Claims.bound(claim) || caches.volumeOf(claim).isEmpty()) {
      return Optional.of("is not bound yet");
    }
    return records.contentOf(claim, view) == TransferRecords.Content.UNFILLED
        ? Optional.of("has not been filled yet")
        : Optional.empty();
  }

  public Optional<String> notReady(VolumeSnapshot snapshot, CacheView view) {
    if (snapshot.ready() && content(snapshot, view).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        "is not ready to use" + snapshot.fault().map(fault -> ": " + fault).orElse(""));
  }

  public Optional<VolumeSnapshotContent.Spec> content(VolumeSnapshot snapshot, CacheView view) {
    return Meta.text(snapshot.status().boundVolumeSnapshotContentName())
        .flatMap(name -> view.get(resources.snapshotContents(), Key.cluster(name)))
        .map(VolumeSnapshotContent::getSpec);
  }

  /** Whether the snapshot is of a Block volume, if that is recorded. */
  public Optional<Boolean> block(VolumeSnapshot snapshot, CacheView view) {
    return content(snapshot, view)
        .map(VolumeSnapshotContent.Spec::sourceVolumeMode)
        .map(Claims.BLOCK::equals);
  }

  /** A snapshot has no topology. Decant's names its node, and another's is with its claim. */
  public Optional<String> home(VolumeSnapshot snapshot) {
    return resources
        .snapshotContents()
        .get(snapshot.status().boundVolumeSnapshotContentName())
        .flatMap(SnapshotHandle::of)
        .map(SnapshotHandle::node)
        .or(() -> takenFrom(snapshot).flatMap(placement::home));
  }

  /** Empty unless the source is on Decant's local storage. */
  public Optional<GroupPlacement.CloneOrigin> localOrigin(Source.Stored origin, CacheView view) {
    Optional<String> node =
        origin.snapshot()
            ? snapshot(origin.key(), view)
                .flatMap(
                    found ->
                        resources
                            .snapshotContents()
                            .get(found.status().boundVolumeSnapshotContentName()))
                .flatMap(SnapshotHandle::of)
                .map(SnapshotHandle::node)
            : claim(origin.key(), view)
                .flatMap(caches::volumeOf)
                .flatMap(volume -> Meta.annotation(volume, LocalVolume.NODE));
    return node.flatMap(
        name ->
            find(origin, view).map(found -> new GroupPlacement.CloneOrigin(Meta.uid(found), name)));
  }

  public Optional<PersistentVolumeClaim> takenFrom(VolumeSnapshot snapshot) {
    return Meta.text(snapshot.getSpec().source().persistentVolumeClaimName())
        .flatMap(name -> caches.claims().get(new Key(Meta.namespace(snapshot), name)));
  }

  private static void haltIf(Optional<Outcome.Explained> wait) {
    if (wait.isPresent()) {
      throw new Halt(wait.get());
    }
  }
}
