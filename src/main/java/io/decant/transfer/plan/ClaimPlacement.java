package io.decant.transfer.plan;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.Topology;
import io.decant.kube.cache.Caches;
import io.decant.provision.LocalVolume;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where claims live, or may come to. */
@ApplicationScoped
public class ClaimPlacement {
  private final Caches caches;

  @Inject
  ClaimPlacement(Caches caches) {
    this.caches = caches;
  }

  /** Whether the claim gets no volume until the scheduler places a pod that uses it. */
  public boolean unplaced(PersistentVolumeClaim claim) {
    return Claims.volumeName(claim).isEmpty()
        && Claims.selectedNode(claim).isEmpty()
        && caches.classOf(claim).filter(Claims::waitsForConsumer).isPresent();
  }

  /** The node that was chosen for the claim, if it is still there and can reach the volume. */
  public Optional<String> chosenNode(PersistentVolumeClaim claim) {
    Predicate<Node> reaches = caches.volumeOf(claim).map(Topology::of).orElse(_ -> true);
    return Claims.selectedNode(claim)
        .filter(name -> caches.nodes().get(name).filter(reaches).isPresent());
  }

  /**
   * The node that had the claim's volume, if that node has been deleted and no other reaches it.
   */
  public Optional<String> deletedNode(PersistentVolumeClaim claim) {
    return caches
        .volumeOf(claim)
        .flatMap(
            volume ->
                Meta.annotation(volume, LocalVolume.NODE)
                    .or(() -> Claims.selectedNode(claim))
                    .filter(name -> caches.nodes().get(name).isEmpty())
                    .filter(_ -> caches.nodes().list().stream().noneMatch(Topology.of(volume))));
  }

  /** The one node that has the claim's volume, if there is just one. */
  public Optional<String> home(PersistentVolumeClaim claim) {
    List<Node> nodes =
        caches
            .volumeOf(claim)
            .filter(volume -> volume.getSpec().getNodeAffinity() != null)
            .map(
                volume ->
                    caches.nodes().list().stream().filter(Topology.of(volume)).limit(2).toList())
            .orElse(List.of());
    return nodes.size() == 1 ? Optional.of(Meta.name(nodes.getFirst())) : Optional.empty();
  }

  /** The nodes that a pod on these claims will load, as far as they are known. */
  public Set<String> nodesOf(PersistentVolumeClaim... claims) {
    return Stream.of(claims)
        .flatMap(claim -> chosenNode(claim).or(() -> home(claim)).stream())
        .collect(Collectors.toSet());
  }

  public boolean canLiveOn(PersistentVolumeClaim target, String node) {
    return caches.nodes().get(node).filter(nodesFor(target)).isPresent();
  }

  /** Whether some node can have both the source and the target. */
  public boolean canMeet(PersistentVolumeClaim source, PersistentVolumeClaim target) {
    Predicate<Node> hasSource = caches.volumeOf(source).map(Topology::of).orElse(_ -> true);
    return caches.nodes().list().stream().anyMatch(hasSource.and(nodesFor(target)));
  }

  private Predicate<Node> nodesFor(PersistentVolumeClaim target) {
    return chosenNode(target)
        .map(Topology::named)
        .or(() -> caches.volumeOf(target).map(Topology::of))
        .or(() -> caches.classOf(target).map(Topology::of))
        .orElse(_ -> true);
  }
}
