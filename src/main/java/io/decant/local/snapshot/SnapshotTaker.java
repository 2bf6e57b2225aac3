package io.decant.local.snapshot;

import io.decant.api.Meta;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.Patch;
import io.decant.local.claim.UnfilledClaims;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.Agents;
import io.decant.provision.LocalSettings;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;

/** Has an agent take the snapshot that a content asks for, or finds the one that it names. */
@ApplicationScoped
class SnapshotTaker {
  private final Caches caches;
  private final ClaimMounts mounts;
  private final UnfilledClaims unfilled;
  private final Agents agents;
  private final double overcommit;

  @Inject
  SnapshotTaker(
      Caches caches,
      ClaimMounts mounts,
      UnfilledClaims unfilled,
      Agents agents,
      LocalSettings settings) {
    this.caches = caches;
    this.mounts = mounts;
    this.unfilled = unfilled;
    this.agents = agents;
    this.overcommit = settings.overcommit();
  }

  /** What must be on the content before it has any storage. */
  Patch preparation(VolumeSnapshotContent content) {
    Patch patch = new Patch().withFinalizer(content, VolumeSnapshotContent.FINALIZER);
    if (SnapshotHandle.of(content).isPresent()) {
      return patch;
    }
    if (content.getSpec().source().volumeHandle() == null) {
      throw Reason.INVALID_REQUEST.halt(
          "The snapshotHandle must be NODE/POOL/NAME, as in the status of the snapshot's first VolumeSnapshotContent.");
    }
    LocalVolume source = LocalVolume.of(sourceOf(content));
    var handle =
        new SnapshotHandle(source.node(), source.spec().pool(), SnapshotHandle.nameFor(content));
    return patch.annotations(content, Map.of(SnapshotHandle.ANNOTATION, handle.text()));
  }

  /** Halts until the snapshot is complete. */
  VolumeSpec take(VolumeSnapshotContent content, CacheView view) {
    SnapshotHandle handle = SnapshotHandle.of(content).orElseThrow();
    if (!agents.inventory().answers(handle.node())) {
      throw new Halt(Agents.unavailable(handle.node()));
    }
    if (handle.storageIn(agents.inventory()).isEmpty()
        && content.getSpec().source().volumeHandle() != null) {
      ask(content, handle, view);
    }
    return handle
        .storageIn(agents.inventory())
        .orElseThrow(
            () -> Reason.STORAGE_MISSING.halt("There is no snapshot " + handle.text() + "."))
        .spec();
  }

  private void ask(VolumeSnapshotContent content, SnapshotHandle handle, CacheView view) {
    PersistentVolume volume = sourceOf(content);
    VolumeSpec source = LocalVolume.of(volume).spec();
    Optional<PersistentVolumeClaim> claim =
        LocalVolume.claimOf(volume).flatMap(key -> view.get(caches.claims(), key));
    if (claim.filter(unfilled::includes).isPresent()) {
      throw Reason.CLONE_SOURCE_NOT_READY.halt("The source claim has not been filled.");
    }
    Optional<String> writer = claim.map(Meta::key).flatMap(mounts::writer);
    var snapshot =
        new VolumeSpec(
            handle.pool(),
            handle.name(),
            source.plugin(),
            source.bytes(),
            source.fsType(),
            source.tags());
    Outcome outcome =
        agents.send(
            handle.node(),
            new AgentCommand.Snapshot(snapshot, source.name(), overcommit, writer.isPresent()));
    if (outcome.is(Reason.CLONE_SOURCE_IN_USE)) {
      throw Reason.CLONE_SOURCE_IN_USE.halt(
          "Pool %s has no reflinks, so the snapshot waits while pod %s can write to the volume."
              .formatted(handle.pool(), writer.orElseThrow()));
    }
    Halt.unlessDone(outcome);
  }

  private PersistentVolume sourceOf(VolumeSnapshotContent content) {
    String handle = String.valueOf(content.getSpec().source().volumeHandle());
    return caches
        .volumes()
        .get(handle.substring(handle.indexOf('/') + 1))
        .filter(LocalVolume::isOurs)
        .orElseThrow(
            () ->
                Reason.SNAPSHOT_FAILED.halt("No PersistentVolume has the handle " + handle + "."));
  }
}
