package io.decant.provision;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses the node of an order's volume, and has its storage prepared there. */
@ApplicationScoped
public class Placement {
  private final Caches caches;
  private final Agents agents;
  private final CloneSources sources;
  private final Rescheduling rescheduling;
  private final double overcommit;

  @Inject
  Placement(
      Caches caches,
      Agents agents,
      CloneSources sources,
      Rescheduling rescheduling,
      LocalSettings settings) {
    this.caches = caches;
    this.agents = agents;
    this.sources = sources;
    this.rescheduling = rescheduling;
    this.overcommit = settings.overcommit();
  }

  /**
   * Returns the PersistentVolume to create.
   *
   * @throws Halt until that may be done
   */
  PersistentVolume prepare(Order order) {
    if (CloneSources.named(order.claim()).isPresent()) {
      return prepareClone(order);
    }
    Outcome.Explained refusal =
        new Outcome.Waiting(
            "NoSuitableNode",
            "No node is ready, uncordoned, untainted, allowed by the class and has Decant's agent.");
    for (Node node : candidates(order)) {
      PersistentVolume volume = order.volumeOn(node);
      Outcome outcome = order.plugin().provision(LocalVolume.of(volume));
      if (Reasons.is(outcome, VolumePlugin.NO_ROOM) || Reasons.is(outcome, Reasons.NO_AGENT)) {
        refusal = (Outcome.Explained) outcome;
        continue;
      }
      // That protocol shows delays and failures on the volume, so it needs only the node.
      if (!order.byAnnotation()) {
        Reasons.require(outcome);
      }
      return volume;
    }
    if (refusal.reason().equals(VolumePlugin.NO_ROOM)) {
      rescheduling.suggest(order.claim(), withRoom(order), refusal.message());
    }
    throw new Halt(refusal);
  }

  private PersistentVolume prepareClone(Order order) {
    LocalVolume source = sources.resolve(order);
    Node node = node(order, source.node());
    Optional<String> selected = Claims.selectedNode(order.claim());
    if (selected.isPresent() && !selected.get().equals(source.node())) {
      String conflict =
          "A clone is made on its source's node, %s, but node %s was selected."
              .formatted(source.node(), selected.get());
      rescheduling.suggest(order.claim(), List.of(node), conflict);
      throw Halt.waiting("CloneNodeConflict", conflict);
    }
    PersistentVolume volume = order.volumeOn(node);
    sources.requireAtRest(order, LocalVolume.of(volume));
    Reasons.require(order.plugin().clone(LocalVolume.of(volume), source));
    return volume;
  }

  private List<Node> candidates(Order order) {
    Optional<String> settled =
        Claims.selectedNode(order.claim())
            .or(
                () ->
                    agents.holdings(LocalVolume.nameFor(order.claim())).stream()
                        .map(LocalVolume::node)
                        .findFirst());
    if (settled.isPresent()) {
      return List.of(node(order, settled.get()));
    }
    List<Node> roomy = withRoom(order);
    // If none seems to fit, the best is asked anyway: its refusal has the numbers.
    return roomy.isEmpty() ? emptiestFirst(order).limit(1).toList() : roomy;
  }

  private List<Node> withRoom(Order order) {
    long bytes = order.bytes();
    return emptiestFirst(order)
        .filter(
            node -> pool(order, node).filter(pool -> pool.room(overcommit) >= bytes).isPresent())
        .toList();
  }

  private Stream<Node> emptiestFirst(Order order) {
    // Other passes change the figures, so each is read once, before sorting.
    return caches.nodes().list().stream()
        .filter(node -> takesNewVolumes(node) && order.allows(node))
        .filter(node -> agents.answers(Meta.name(node)))
        .map(node -> Map.entry(node, pool(order, node).map(this::unpromised).orElse(-1.0)))
        .sorted(Map.Entry.<Node, Double>comparingByValue().reversed())
        .map(Map.Entry::getKey);
  }

  private double unpromised(PoolUsage pool) {
    return pool.capacity() * overcommit - pool.promised();
  }

  private Optional<PoolUsage> pool(Order order, Node node) {
    return agents.pool(Meta.name(node), order.parameters().pool());
  }

  private Node node(Order order, String name) {
    Node node =
        caches
            .nodes()
            .get(name)
            .orElseThrow(() -> Halt.waiting("NoSuitableNode", "There is no node " + name + "."));
    if (!order.allows(node)) {
      throw Halt.waiting(
          "NoSuitableNode", "Node " + name + " is outside the class's allowedTopologies.");
    }
    return node;
  }

  /** Kubernetes taints a node that is not ready, unreachable or short of disk. */
  static boolean takesNewVolumes(Node node) {
    return !Boolean.TRUE.equals(node.getSpec().getUnschedulable())
        && node.getSpec().getTaints().stream()
            .allMatch(taint -> taint.getEffect().equals("PreferNoSchedule"));
  }
}
