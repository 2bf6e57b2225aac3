package io.decant.local.claim;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.config.CdiSettings;
import io.decant.kube.Topology;
import io.decant.kube.cache.Caches;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Selects the node of a local claim that no pod will place. The claims of a group get one node, and
 * groups go where the most room is. So do the clones of one source, but for the first, which costs
 * no copy beside it.
 */
@ApplicationScoped
public class GroupPlacement {
  /** Their claims are replicas or versions, which no pod uses together. */
  private static final Set<String> NO_GROUP = Set.of("StatefulSet", "DataImportCron", "DataVolume");

  private static final Duration CACHE_LAG = Duration.ofSeconds(10);

  /** A clone's source, and the node that has it. */
  public record CloneOrigin(String uid, String node) {}

  /** A claim as it is once its annotations are written. */
  private record Choice(PersistentVolumeClaim claim, Instant at) {}

  private final Caches caches;
  private final NodeRoom room;
  private final CdiSettings cdiSettings;
  private final Function<String, List<PersistentVolumeClaim>> byTopic;
  private final Map<String, Choice> recent = new HashMap<>();

  @Inject
  GroupPlacement(Caches caches, NodeRoom room, CdiSettings cdiSettings) {
    this.caches = caches;
    this.room = room;
    this.cdiSettings = cdiSettings;
    byTopic = caches.claims().index(GroupPlacement::topics);
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  /** The group that a claim or DataVolume names, or else that of its owner. */
  public static Optional<String> groupOf(HasMetadata object) {
    return Meta.objectName(Meta.annotations(object).get(Annotations.PLACEMENT_GROUP))
        .or(
            () ->
                Meta.controller(object)
                    .filter(
                        owner ->
                            !NO_GROUP.contains(owner.getKind())
                                && !Meta.has(object, Annotations.SEAL))
                    .map(OwnerReference::getUid));
  }

  /** The claims whose annotation names the same group as this one's. */
  public List<PersistentVolumeClaim> namedGroupOf(PersistentVolumeClaim claim) {
    return groupTopic(claim)
        .filter(_ -> Meta.has(claim, Annotations.PLACEMENT_GROUP))
        .map(byTopic)
        .orElse(List.of());
  }

  /** The annotations that select the claim's node. Empty if that is for others to do. */
  public synchronized Map<String, String> choose(
      PersistentVolumeClaim claim, Optional<CloneOrigin> origin) {
    Optional<String> group = groupTopic(claim);
    StorageClass storageClass = localClass(claim).orElse(null);
    if (storageClass == null
        || Claims.volumeName(claim).isPresent()
        || Claims.selectedNode(claim).isPresent()
        || (group.isEmpty() && origin.isEmpty())) {
      return Map.of();
    }
    Instant now = Instant.now();
    recent.values().removeIf(choice -> choice.at().plus(CACHE_LAG).isBefore(now));
    recent.remove(Meta.uid(claim));
    Optional<String> node =
        group.isPresent()
            ? Optional.of(nodeOfGroup(group.get(), claim, storageClass))
            : nodeOfClone(origin.orElseThrow(), claim, storageClass);
    if (node.isEmpty()) {
      return Map.of();
    }
    Map<String, String> annotations =
        Map.of(
            Annotations.SELECTED_NODE,
            node.get(),
            Annotations.PLACED_FOR,
            origin.map(CloneOrigin::uid).orElse("group"));
    recent.put(
        Meta.uid(claim),
        new Choice(
            claim.edit().editMetadata().addToAnnotations(annotations).endMetadata().build(), now));
    return annotations;
  }

  private String nodeOfGroup(String group, PersistentVolumeClaim claim, StorageClass storageClass) {
    return known(group)
        .filter(member -> localClass(member).isPresent())
        .flatMap(
            member ->
                Claims.selectedNode(member)
                    .or(
                        () ->
                            caches
                                .volumeOf(member)
                                .flatMap(volume -> Meta.annotation(volume, LocalVolume.NODE)))
                    .stream())
        .filter(name -> caches.nodes().get(name).isPresent())
        .findFirst()
        .or(() -> withRoom(claim, storageClass).findFirst())
        .orElseThrow(
            () ->
                new Halt(
                    Reason.INSUFFICIENT_CAPACITY.outcome(
                        "No node that takes new volumes has room for "
                            + Sizes.human(Claims.requestedBytes(claim))
                            + ".",
                        Duration.ofSeconds(5))));
  }

  private Optional<String> nodeOfClone(
      CloneOrigin origin, PersistentVolumeClaim claim, StorageClass storageClass) {
    boolean first = known("clone of " + origin.uid()).findAny().isEmpty();
    List<String> nodes = withRoom(claim, storageClass).toList();
    return first && nodes.contains(origin.node())
        ? Optional.of(origin.node())
        : nodes.stream().findFirst();
  }

  private Stream<String> withRoom(PersistentVolumeClaim claim, StorageClass storageClass) {
    var worker = new PodSpec();
    cdiSettings
        .cdi()
        .map(cdi -> cdi.spec().workload())
        .ifPresent(
            placement -> {
              worker.setNodeSelector(
                  Objects.requireNonNullElse(placement.nodeSelector(), Map.of()));
              worker.setTolerations(Objects.requireNonNullElse(placement.tolerations(), List.of()));
              worker.setAffinity(placement.affinity());
            });
    return room.ranked(storageClass, this::pendingBytes).stream()
        .filter(
            found ->
                found.largest() + pendingBytes(Meta.name(found.node()))
                    >= Claims.requestedBytes(claim))
        .map(NodeRoom.Room::node)
        .filter(Topology.of(worker))
        .map(Meta::name);
  }

  /** A claim whose temporary has its volume counts twice, so this only ranks the nodes. */
  private long pendingBytes(String node) {
    return known("pending on " + node)
        .mapToLong(claim -> Math.min(Claims.requestedBytes(claim), 1L << 45))
        .sum();
  }

  private Stream<PersistentVolumeClaim> known(String topic) {
    recent
        .values()
        .removeIf(
            choice ->
                caches
                    .claims()
                    .get(Meta.key(choice.claim()))
                    .filter(cached -> !Meta.has(cached, Annotations.PLACED_FOR))
                    .isEmpty());
    return Stream.concat(
            recent.values().stream()
                .map(Choice::claim)
                .filter(claim -> topics(claim).contains(topic))
                .toList()
                .stream(),
            byTopic.apply(topic).stream())
        .filter(claim -> !Meta.deleting(claim));
  }

  private Optional<StorageClass> localClass(PersistentVolumeClaim claim) {
    return caches.classOf(claim).filter(found -> Claims.isLocal(found.getProvisioner()));
  }

  private static Optional<String> groupTopic(PersistentVolumeClaim claim) {
    return groupOf(claim).map(group -> "group " + new Key(Meta.namespace(claim), group));
  }

  private static List<String> topics(PersistentVolumeClaim claim) {
    Optional<String> placed = Meta.annotation(claim, Annotations.PLACED_FOR);
    return Stream.of(
            groupTopic(claim),
            placed.map(uid -> "clone of " + uid),
            placed
                .filter(_ -> Claims.volumeName(claim).isEmpty())
                .flatMap(_ -> Claims.selectedNode(claim))
                .map(node -> "pending on " + node))
        .flatMap(Optional::stream)
        .toList();
  }
}
