package io.decant.local.pool;

import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.Watches;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.local.DriverRegistrations;
import io.decant.local.claim.ClassParameters;
import io.decant.local.claim.ProvisioningRequest;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.AgentInventory;
import io.decant.provision.AgentPods;
import io.decant.provision.Agents;
import io.decant.provision.LocalSettings;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Digests;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Settings;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.CSIStorageCapacity;
import io.fabric8.kubernetes.api.model.storage.CSIStorageCapacityBuilder;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tells the scheduler how large a volume each node can make in each class of the CSI driver. */
@ApplicationScoped
class CapacityPublisher implements Reconciler {
  /** A burst of claims costs one round of writes in this time. */
  private static final Duration PAUSE = Duration.ofSeconds(2);

  /** For a class that is not valid, so that its claims get as far as being told why. */
  private static final long UNLIMITED = 1L << 60;

  private final Caches caches;
  private final AgentPods pods;
  private final AgentInventory inventory;
  private final DriverRegistrations registrations;
  private final WorkQueue queue;
  private final Writes writes;
  private final String namespace;
  private final double overcommit;
  private final Function<String, List<CSIStorageCapacity>> publishedFor;
  private final Map<Key, Instant> quietUntil = new ConcurrentHashMap<>();

  @Inject
  CapacityPublisher(
      KubernetesClient client,
      Watches watches,
      Caches caches,
      AgentPods pods,
      AgentInventory inventory,
      DriverRegistrations registrations,
      WorkQueue queue,
      Writes writes,
      Settings settings,
      LocalSettings local) {
    this.caches = caches;
    this.pods = pods;
    this.inventory = inventory;
    this.registrations = registrations;
    this.queue = queue;
    this.writes = writes;
    namespace = settings.namespace();
    overcommit = local.overcommit();
    publishedFor =
        watches
            .of(client.resources(CSIStorageCapacity.class).inNamespace(namespace))
            .index(capacity -> Meta.annotation(capacity, LocalVolume.NODE).stream().toList());
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  void heard(@Observes Agents.Heard event) {
    queue.add(this, Key.cluster(event.node()));
  }

  void onChange(@Observes @Changed HasMetadata object) {
    Stream<String> nodes =
        switch (object) {
          case StorageClass changed when changed.getProvisioner().equals(CsiDriver.NAME) ->
              caches.nodes().list().stream().map(Meta::name);
          case Node _, CSINode _ -> Stream.of(Meta.name(object));
          case CSIStorageCapacity _ -> Meta.annotation(object, LocalVolume.NODE).stream();
          case Pod pod when pods.includes(pod) -> Meta.text(pod.getSpec().getNodeName()).stream();
          default -> Stream.empty();
        };
    nodes.forEach(node -> queue.add(this, Key.cluster(node)));
  }

  @Override
  public Outcome reconcile(Key key) {
    Optional<Node> node =
        caches
            .nodes()
            .get(key)
            .filter(
                _ -> pods.runningOn(key.name()).isPresent() && registrations.includes(key.name()));
    // As after a change of leader: the last figures are the best there are.
    if (node.isPresent() && !inventory.answers(key.name())) {
      return Outcome.done();
    }
    Map<String, CSIStorageCapacity> wanted = new HashMap<>();
    for (StorageClass storageClass : caches.classes().list()) {
      if (node.isPresent() && storageClass.getProvisioner().equals(CsiDriver.NAME)) {
        CSIStorageCapacity capacity = capacity(storageClass, node.get());
        wanted.put(Meta.name(capacity), capacity);
      }
    }
    Map<CSIStorageCapacity, Quantity> outdated = new HashMap<>();
    for (CSIStorageCapacity published : publishedFor.apply(key.name())) {
      CSIStorageCapacity now = wanted.remove(Meta.name(published));
      if (now == null) {
        writes.delete(published);
      } else if (Math.abs(bytes(now) - bytes(published)) > bytes(now) / 100) {
        outdated.put(published, now.getCapacity());
      }
    }
    wanted.values().forEach(writes::create);
    return update(key, outdated);
  }

  private Outcome update(Key node, Map<CSIStorageCapacity, Quantity> outdated) {
    Duration left = Duration.between(Instant.now(), quietUntil.getOrDefault(node, Instant.EPOCH));
    if (left.isPositive()) {
      return Reason.SCHEDULED.outcome("The capacity was just published.", left);
    }
    quietUntil.remove(node);
    outdated.forEach(
        (published, size) -> {
          writes.patch(published, new Patch().set(size, "capacity"));
          quietUntil.put(node, Instant.now().plus(PAUSE));
        });
    return Outcome.done();
  }

  private CSIStorageCapacity capacity(StorageClass storageClass, Node node) {
    String hostname = Meta.label(node, ProvisioningRequest.HOSTNAME).orElse(Meta.name(node));
    return new CSIStorageCapacityBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName("decant-" + Digests.of(Meta.uid(storageClass), Meta.name(node), hostname))
        .withLabels(Labels.COMMON)
        .addToAnnotations(LocalVolume.NODE, Meta.name(node))
        .withOwnerReferences(Meta.controlledBy(storageClass))
        .endMetadata()
        .withStorageClassName(Meta.name(storageClass))
        .withNewNodeTopology()
        .addToMatchLabels(ProvisioningRequest.HOSTNAME, hostname)
        .endNodeTopology()
        .withCapacity(Sizes.quantity(largestClaim(storageClass, Meta.name(node))))
        .build();
  }

  /** Less a filesystem's own cost, since the scheduler does not tell the volume modes apart. */
  private long largestClaim(StorageClass storageClass, String node) {
    try {
      ClassParameters parameters = ClassParameters.of(storageClass);
      long room =
          inventory
              .poolWithoutNodeCopies(node, parameters.pool())
              .map(pool -> pool.room(overcommit))
              .orElse(0L);
      long cost =
          VolumeSpec.filesystemBytes(room, parameters.fsType().equals("xfs") ? "xfs" : "ext4");
      return Math.max(0, room - cost) / Sizes.MIB * Sizes.MIB;
    } catch (Halt invalid) {
      return UNLIMITED;
    }
  }

  private static long bytes(CSIStorageCapacity capacity) {
    return capacity.getCapacity() == null ? 0 : Sizes.bytes(capacity.getCapacity());
  }
}
