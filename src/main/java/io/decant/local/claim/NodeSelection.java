package io.decant.local.claim;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.Topology;
import io.decant.kube.cache.Caches;
import io.decant.local.BindingHold;
import io.decant.local.DriverRegistrations;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.protocol.CsiDriver;
import io.decant.provision.AgentInventory;
import io.decant.provision.LocalSettings;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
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
public class NodeSelection {
  private final Caches caches;
  private final AgentInventory inventory;
  private final LocalCloneSources sources;
  private final Rescheduling rescheduling;
  private final CloneLimiter limiter;
  private final DriverRegistrations registrations;
  private final double overcommit;

  @Inject
  NodeSelection(
      Caches caches,
      AgentInventory inventory,
      LocalCloneSources sources,
      Rescheduling rescheduling,
      CloneLimiter limiter,
      DriverRegistrations registrations,
      LocalSettings settings) {
    this.registrations = registrations;
    this.limiter = limiter;
    this.caches = caches;
    this.inventory = inventory;
    this.sources = sources;
    this.rescheduling = rescheduling;
    this.overcommit = settings.overcommit();
  }

  /**
   * Returns the PersistentVolume to create.
   *
   * @throws Halt until that may be done
   */
  PersistentVolume prepare(ProvisioningRequest request) {
    Optional<DataSourceName> source = DataSourceName.of(request.claim());
    if (source.isPresent()) {
      return BindingHold.on(prepareClone(request, source.get()));
    }
    Outcome.Explained refusal =
        Reason.NO_SUITABLE_NODE.outcome(
            "No node is ready, uncordoned, untainted, allowed by the class and has Decant's agent.");
    for (Node node : candidates(request)) {
      PersistentVolume volume = request.volumeOn(node);
      Outcome outcome = request.plugin().provision(LocalVolume.of(volume));
      if (outcome.is(Reason.INSUFFICIENT_CAPACITY) || outcome.is(Reason.AGENT_UNAVAILABLE)) {
        refusal = (Outcome.Explained) outcome;
        continue;
      }
      // That protocol shows delays and failures on the volume, so it needs only the node.
      boolean unanswered =
          outcome.is(Reason.NODE_IS_WORKING) && inventory.holdings(Meta.name(volume)).isEmpty();
      if (request.byAnnotation() && !unanswered) {
        return volume;
      }
      Halt.unlessDone(outcome);
      return BindingHold.on(volume);
    }
    if (refusal.is(Reason.INSUFFICIENT_CAPACITY)) {
      rescheduling.suggest(request.claim(), withRoom(request), refusal.message());
    }
    throw new Halt(refusal);
  }

  private PersistentVolume prepareClone(ProvisioningRequest asked, DataSourceName name) {
    LocalVolume source = sources.resolve(asked, name);
    ProvisioningRequest request =
        asked.byCsiDriver() ? asked.withFsType(source.spec().fsType()) : asked;
    Optional<String> selected = Claims.selectedNode(request.claim());
    if (selected.filter(node -> !node.equals(source.node())).isPresent()
        || caches.nodes().get(source.node()).filter(node -> !request.allows(node)).isPresent()) {
      throw rescheduling.moveOrCopy(
          request.claim(),
          source.node(),
          withRoom(request).stream().filter(Topology.named(source.node())).toList());
    }
    PersistentVolume volume = request.volumeOn(node(request, source.node()));
    sources.requireAtRest(name, LocalVolume.of(volume));
    Halt.unlessDone(
        limiter.cloneInTurn(
            request.claim(),
            name.key(),
            source.node(),
            !inventory.holdings(Meta.name(volume)).isEmpty(),
            () -> request.plugin().clone(LocalVolume.of(volume), source)));
    return volume;
  }

  private List<Node> candidates(ProvisioningRequest request) {
    Optional<String> settled =
        Claims.selectedNode(request.claim())
            .or(
                () ->
                    inventory.holdings(LocalVolume.nameFor(request.claim())).stream()
                        .map(LocalVolume::node)
                        .findFirst());
    if (settled.isPresent()) {
      return List.of(node(request, settled.get()));
    }
    List<Node> roomy = withRoom(request);
    // If none seems to fit, the best is asked anyway: its refusal has the numbers.
    return roomy.isEmpty() ? emptiestFirst(request).limit(1).toList() : roomy;
  }

  private List<Node> withRoom(ProvisioningRequest request) {
    long bytes = request.poolBytes();
    return emptiestFirst(request)
        .filter(
            node -> pool(request, node).filter(pool -> pool.room(overcommit) >= bytes).isPresent())
        .toList();
  }

  private Stream<Node> emptiestFirst(ProvisioningRequest request) {
    // Other passes change the figures, so each is read once, before sorting.
    return caches.nodes().list().stream()
        .filter(node -> takesNewVolumes(node) && request.allows(node))
        .filter(node -> inventory.answers(Meta.name(node)) && canMount(request, Meta.name(node)))
        .map(node -> Map.entry(node, pool(request, node).map(this::unpromised).orElse(-1.0)))
        .sorted(Map.Entry.<Node, Double>comparingByValue().reversed())
        .map(Map.Entry::getKey);
  }

  private double unpromised(PoolUsage pool) {
    return pool.capacity() * overcommit - pool.promised();
  }

  private Optional<PoolUsage> pool(ProvisioningRequest request, Node node) {
    return inventory.poolWithoutNodeCopies(Meta.name(node), request.parameters().pool());
  }

  private Node node(ProvisioningRequest request, String name) {
    Node node =
        caches
            .nodes()
            .get(name)
            .orElseThrow(() -> Reason.NO_SUITABLE_NODE.halt("There is no node " + name + "."));
    if (!request.allows(node)) {
      throw Reason.NO_SUITABLE_NODE.halt(
          "Node " + name + " is outside the class's allowedTopologies.");
    }
    if (!canMount(request, name)) {
      throw Reason.AGENT_UNAVAILABLE.halt(
          "The kubelet of node %s has not registered the driver %s; the agent may be given the wrong kubelet folder."
              .formatted(name, CsiDriver.NAME));
    }
    return node;
  }

  private boolean canMount(ProvisioningRequest request, String node) {
    return !request.byCsiDriver() || registrations.includes(node);
  }

  /** Kubernetes taints a node that is not ready, unreachable or short of disk. */
  public static boolean takesNewVolumes(Node node) {
    return !Boolean.TRUE.equals(node.getSpec().getUnschedulable())
        && node.getSpec().getTaints().stream()
            .allMatch(taint -> taint.getEffect().equals("PreferNoSchedule"));
  }
}
