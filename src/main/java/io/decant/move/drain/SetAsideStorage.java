package io.decant.move.drain;

import io.decant.api.NodeDrain;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.local.pool.PoolSweeper;
import io.decant.local.snapshot.SnapshotHandle;
import io.decant.provision.AgentInventory;
import io.decant.provision.AgentPods;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Reason;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The data on a node that no object names, and that only its agent knows of. */
@ApplicationScoped
class SetAsideStorage {
  private static final String ADVICE =
      "The storage was set aside. Create its PersistentVolume or VolumeSnapshotContent again, or name it in the node's annotation "
          + PoolSweeper.DISCARD
          + " to delete it.";

  private final Caches caches;
  private final CustomResourceCaches resources;
  private final AgentInventory inventory;
  private final AgentPods agents;

  @Inject
  SetAsideStorage(
      Caches caches, CustomResourceCaches resources, AgentInventory inventory, AgentPods agents) {
    this.caches = caches;
    this.resources = resources;
    this.inventory = inventory;
    this.agents = agents;
  }

  /** False while the node's agent has yet to answer, as after the controller's start. */
  boolean isKnown(String node) {
    return inventory.answers(node) || agents.runningOn(node).isEmpty();
  }

  Stream<NodeDrain.Remaining> on(String node) {
    Set<SnapshotHandle> snapshots =
        resources.snapshotContents().list().stream()
            .flatMap(content -> SnapshotHandle.of(content).stream())
            .collect(Collectors.toSet());
    return inventory.volumes(node).stream()
        .filter(stored -> !stored.state().isUnfinished())
        .map(stored -> new LocalVolume(node, stored.spec()))
        .filter(storage -> !snapshots.contains(SnapshotHandle.of(storage)))
        .filter(
            storage ->
                caches.volumes().get(storage.spec().name()).filter(storage::isNamedBy).isEmpty())
        .map(
            storage ->
                new NodeDrain.Remaining(
                    storage.taggedClaim().toString(),
                    storage.spec().name(),
                    Reason.NOT_MOVABLE.text(),
                    ADVICE))
        .sorted(Comparator.comparing(NodeDrain.Remaining::volume));
  }
}
