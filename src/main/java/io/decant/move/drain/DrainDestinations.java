package io.decant.move.drain;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.kube.Pods;
import io.decant.kube.Topology;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.LiveReader;
import io.decant.local.claim.NodeRoom;
import io.decant.local.claim.NodeSelection;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PodAntiAffinity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Chooses the node to which a group of claims moves. */
@ApplicationScoped
class DrainDestinations {
  private final Caches caches;
  private final ClaimGroups groups;
  private final NodeRoom room;
  private final LiveReader live;

  @Inject
  DrainDestinations(Caches caches, ClaimGroups groups, NodeRoom room, LiveReader live) {
    this.caches = caches;
    this.groups = groups;
    this.room = room;
    this.live = live;
  }

  /**
   * Halts if no node has room for them all, and may run all their pods.
   *
   * @param leaving the members that have no move yet
   * @param pending the bytes that are on their way to each node
   */
  String choose(
      String drained,
      List<PersistentVolumeClaim> group,
      List<PersistentVolumeClaim> leaving,
      Map<String, Long> pending) {
    List<Pod> pods =
        group.stream()
            .flatMap(groups::podsOf)
            .map(Meta::key)
            .distinct()
            .flatMap(key -> live.get(Pod.class, key).stream())
            .toList();
    Predicate<Node> suits = pods.isEmpty() ? NodeSelection::takesNewVolumes : _ -> true;
    for (Pod pod : pods) {
      suits = suits.and(Topology.of(pod.getSpec())).and(awayFromRivals(pod, drained));
    }
    for (PersistentVolumeClaim member : group) {
      Optional<PersistentVolume> elsewhere =
          caches.volumeOf(member).filter(volume -> !Meta.is(volume, LocalVolume.NODE, drained));
      suits = suits.and(elsewhere.map(Topology::of).orElse(_ -> true));
    }
    List<String> allowed =
        caches.nodes().list().stream()
            .filter(suits)
            .map(Meta::name)
            .filter(name -> !name.equals(drained))
            .toList();
    if (allowed.isEmpty()) {
      throw Reason.NO_SUITABLE_NODE.halt(
          pods.isEmpty()
              ? "No other node takes this volume."
              : "No other node may run pod "
                  + Meta.name(pods.getFirst())
                  + " with all its volumes.");
    }
    long bytes = leaving.stream().mapToLong(Claims::capacityBytes).sum();
    return leaving.stream()
        .map(this::classOf)
        .distinct()
        .map(storageClass -> withRoom(storageClass, bytes, pending))
        .reduce((first, other) -> first.stream().filter(other::contains).toList())
        .orElseThrow()
        .stream()
        .filter(allowed::contains)
        .findFirst()
        .orElseThrow(
            () ->
                Reason.INSUFFICIENT_CAPACITY.halt(
                    "No node that may take the volume has room for "
                        + Sizes.human(bytes)
                        + ", with those that must stay beside it."));
  }

  /** Classes may share a disk, so each must have room for the whole group. */
  private List<String> withRoom(StorageClass storageClass, long bytes, Map<String, Long> pending) {
    return room.ranked(storageClass, node -> pending.getOrDefault(node, 0L)).stream()
        .filter(found -> found.largest() >= bytes)
        .map(found -> Meta.name(found.node()))
        .toList();
  }

  private StorageClass classOf(PersistentVolumeClaim claim) {
    return caches
        .classOf(claim)
        .filter(found -> Claims.isLocal(found.getProvisioner()))
        .orElseThrow(
            () ->
                Reason.NOT_MOVABLE.halt(
                    "The claim "
                        + Meta.key(claim)
                        + " has no storage class of Decant's: create a VolumeMove that names one."));
  }

  /** By the pod's required anti-affinity to others in its namespace, as replicas have it. */
  private Predicate<Node> awayFromRivals(Pod pod, String drained) {
    List<PodAffinityTerm> terms =
        Optional.ofNullable(pod.getSpec().getAffinity())
            .map(Affinity::getPodAntiAffinity)
            .map(PodAntiAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
            .orElse(List.of());
    Predicate<Node> free = _ -> true;
    for (PodAffinityTerm term : terms) {
      if (term.getLabelSelector() != null) {
        Set<String> taken =
            live
                .pods(
                    Meta.namespace(pod),
                    term.getLabelSelector(),
                    rival -> !Pods.ended(rival) && !drained.equals(rival.getSpec().getNodeName()))
                .stream()
                .flatMap(rival -> caches.nodes().get(rival.getSpec().getNodeName()).stream())
                .flatMap(node -> Meta.label(node, term.getTopologyKey()).stream())
                .collect(Collectors.toSet());
        free =
            free.and(
                node -> Meta.label(node, term.getTopologyKey()).filter(taken::contains).isEmpty());
      }
    }
    return free;
  }
}
