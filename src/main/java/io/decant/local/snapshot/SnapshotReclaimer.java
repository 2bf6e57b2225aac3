package io.decant.local.snapshot;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.Agents;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;

/**
 * Deletes a snapshot's storage on the word of its content, read live: that is being deleted, its
 * policy is Delete, and its VolumeSnapshot is gone or going.
 */
@ApplicationScoped
class SnapshotReclaimer {
  private final Caches caches;
  private final LiveReader live;
  private final Writes writes;
  private final EventRecorder events;
  private final Agents agents;

  @Inject
  SnapshotReclaimer(
      Caches caches, LiveReader live, Writes writes, EventRecorder events, Agents agents) {
    this.caches = caches;
    this.live = live;
    this.writes = writes;
    this.events = events;
    this.agents = agents;
  }

  Outcome release(VolumeSnapshotContent content, CacheView view) {
    if (!content.hasFinalizer(VolumeSnapshotContent.FINALIZER)) {
      return Outcome.done();
    }
    if (isWanted(content, view)) {
      return Reason.IN_PROGRESS.outcome(
          "The content stays for as long as its VolumeSnapshot does.");
    }
    Optional<SnapshotHandle> handle =
        SnapshotHandle.of(live.confirm(content))
            .filter(_ -> content.getSpec().deletionPolicy().equals("Delete"))
            .filter(found -> caches.nodes().get(found.node()).isPresent());
    if (handle.isPresent() && delete(handle.get()) instanceof Outcome.Explained trouble) {
      if (!trouble.is(Reason.NODE_IS_WORKING)) {
        events.warning(content, "SnapshotDeleteError", trouble.message());
      }
      return trouble;
    }
    writes.removeFinalizer(content, VolumeSnapshotContent.FINALIZER);
    return Outcome.done();
  }

  /** The agent is asked even if the inventory lacks the snapshot, which may be on its way. */
  private Outcome delete(SnapshotHandle handle) {
    VolumeSpec spec =
        new VolumeSpec(handle.pool(), handle.name(), CsiDriver.PLUGIN, 1, "", Map.of());
    return agents.send(handle.node(), new AgentCommand.Delete(spec));
  }

  private boolean isWanted(VolumeSnapshotContent content, CacheView view) {
    ObjectReference reference = content.getSpec().volumeSnapshotRef();
    var key =
        new Key(String.valueOf(reference.getNamespace()), String.valueOf(reference.getName()));
    view.follow(HasMetadata.getKind(VolumeSnapshot.class), key);
    return !Meta.has(content, VolumeSnapshotContent.SNAPSHOT_BEING_DELETED)
        && live.get(VolumeSnapshot.class, key).filter(content::isBoundTo).isPresent();
  }
}
