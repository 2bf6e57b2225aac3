package io.decant.local.claim;

import io.decant.api.Meta;
import io.decant.kube.Topology;
import io.decant.kube.cache.Caches;
import io.decant.local.DriverRegistrations;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.protocol.CsiDriver;
import io.decant.provision.AgentInventory;
import io.decant.provision.LocalSettings;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/** Ranks the nodes on which a class of Decant's can make volumes. */
@ApplicationScoped
public class NodeRoom {
  private final Caches caches;
  private final AgentInventory inventory;
  private final DriverRegistrations registrations;
  private final double overcommit;

  /**
   * A node's pool, in bytes.
   *
   * @param largest the largest volume that fits
   * @param unpromised unlike free space, it falls as soon as a volume is made
   */
  public record Room(Node node, long largest, double unpromised) {}

  @Inject
  NodeRoom(
      Caches caches,
      AgentInventory inventory,
      DriverRegistrations registrations,
      LocalSettings settings) {
    this.caches = caches;
    this.inventory = inventory;
    this.registrations = registrations;
    this.overcommit = settings.overcommit();
  }

  /**
   * The emptiest first. {@code pending} tells what a node has been chosen for, and does not hold
   * yet.
   */
  public List<Room> ranked(StorageClass storageClass, ToLongFunction<String> pending) {
    String pool = ClassParameters.of(storageClass).pool();
    boolean byCsiDriver = storageClass.getProvisioner().equals(CsiDriver.NAME);
    return caches.nodes().list().stream()
        .filter(Topology.of(storageClass))
        .filter(node -> !byCsiDriver || registrations.includes(Meta.name(node)))
        .flatMap(
            node ->
                inventory.poolWithoutNodeCopies(Meta.name(node), pool).stream()
                    .map(usage -> room(node, usage, pending.applyAsLong(Meta.name(node)))))
        .sorted(Comparator.comparingDouble(Room::unpromised).reversed())
        .toList();
  }

  private Room room(Node node, PoolUsage pool, long pending) {
    return new Room(
        node,
        pool.room(overcommit) - pending,
        pool.capacity() * overcommit - pool.promised() - pending);
  }
}
