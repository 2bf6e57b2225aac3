package io.decant.e2e.storage;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshot;
import io.decant.e2e.storage.TestStorage.Operation;
import io.decant.e2e.support.Cluster;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The test backend's provisioner and resizer, with the checks that Kubernetes' sidecars make. */
final class Provisioner {
  /** A stored volume or snapshot that a new volume starts as. */
  private record Seed(Operation operation, HasMetadata storage, long bytes, boolean block) {}

  private final Backend backend;
  private final Set<String> done = new HashSet<>();

  Provisioner(Backend backend) {
    this.backend = backend;
  }

  void serve(PersistentVolumeClaim claim) {
    StorageClass storageClass = backend.classes.getByKey(String.valueOf(Claims.className(claim)));
    if (storageClass == null
        || !Backend.serves(storageClass.getProvisioner())
        || Meta.deleting(claim)) {
      return;
    }
    if (Claims.bound(claim)) {
      resize(claim, new TestStorage(Meta.name(storageClass)));
    } else if (Claims.volumeName(claim).isEmpty()
        && Meta.has(claim, "volume.kubernetes.io/storage-provisioner")
        && !done.contains(Meta.uid(claim))
        && (!Claims.waitsForConsumer(storageClass) || Claims.selectedNode(claim).isPresent())) {
      provision(claim, storageClass);
    }
  }

  void reclaim(PersistentVolume volume) {
    if (Backend.serves(Claims.driver(volume))
        && "Released".equals(volume.getStatus().getPhase())
        && "Delete".equals(volume.getSpec().getPersistentVolumeReclaimPolicy())
        && done.add(Meta.uid(volume))) {
      NodeStore.on(Backend.node(volume)).delete(Meta.name(volume));
      Cluster.admin().resource(volume).delete();
    }
  }

  private void provision(PersistentVolumeClaim claim, StorageClass storageClass) {
    TypedObjectReference wanted = claim.getSpec().getDataSourceRef();
    boolean seeded =
        wanted != null && !storageClass.getProvisioner().equals(TestStorage.NAIVE_PROVISIONER);
    Optional<Seed> seed = seeded ? seed(Meta.namespace(claim), wanted) : Optional.empty();
    Consumer<String> refuse = cause -> warn(claim, "ProvisioningFailed", cause);
    if ((seeded && seed.isEmpty())
        || !new TestStorage(Meta.name(storageClass))
            .permits(seed.map(Seed::operation).orElse(Operation.PROVISION), refuse)) {
      return;
    }
    Optional<String> home = seed.map(found -> Backend.node(found.storage()));
    String node = Claims.selectedNode(claim).or(() -> home).orElseGet(Cluster::nodeA);
    long bytes =
        Math.max(
            Claims.requestedBytes(claim),
            Long.parseLong(storageClass.getParameters().getOrDefault("smallest", "0")));
    if (!home.orElse(node).equals(node)) {
      refuse.accept("the source is on another node");
    } else if (seed.filter(
            found ->
                found.bytes() > Claims.requestedBytes(claim)
                    || found.block() != Claims.block(claim))
        .isPresent()) {
      refuse.accept("the claim is smaller than its source, or of another volume mode");
    } else {
      String name = "pvc-" + Meta.uid(claim);
      String path =
          NodeStore.on(node)
              .create(
                  name,
                  seed.map(found -> Meta.name(found.storage())).orElse(""),
                  Claims.block(claim),
                  bytes);
      Cluster.admin().resource(volume(name, claim, storageClass, node, path, bytes)).create();
      done.add(Meta.uid(claim));
    }
  }

  /** Empty for a populator, and for a source that is not ready. */
  private Optional<Seed> seed(String namespace, TypedObjectReference wanted) {
    String key = namespace + "/" + wanted.getName();
    return switch (wanted.getKind()) {
      case "PersistentVolumeClaim" ->
          Optional.ofNullable(backend.claims.getByKey(key))
              .filter(Claims::bound)
              .map(
                  source ->
                      new Seed(
                          Operation.CLONE,
                          backend.volumes.getByKey(source.getSpec().getVolumeName()),
                          Claims.capacityBytes(source),
                          Claims.block(source)));
      case "VolumeSnapshot" ->
          Optional.ofNullable(backend.snapshots.getByKey(key))
              .filter(VolumeSnapshot::ready)
              .flatMap(
                  snapshot ->
                      Optional.ofNullable(
                              backend.contents.getByKey(
                                  snapshot.status().boundVolumeSnapshotContentName()))
                          .map(
                              content ->
                                  new Seed(
                                      Operation.RESTORE,
                                      content,
                                      snapshot.restoreBytes(),
                                      Claims.BLOCK.equals(content.getSpec().sourceVolumeMode()))));
      default -> Optional.empty();
    };
  }

  /** As with most drivers, the kubelet finishes the resize when a pod mounts the volume. */
  private void resize(PersistentVolumeClaim claim, TestStorage storage) {
    PersistentVolume volume = backend.volumes.getByKey(claim.getSpec().getVolumeName());
    long bytes = Claims.requestedBytes(claim);
    if (volume == null
        || Sizes.storage(volume.getSpec().getCapacity()) >= bytes
        || !storage.permits(Operation.RESIZE, cause -> warn(claim, "VolumeResizeFailed", cause))
        || !done.add(Meta.uid(claim) + bytes)) {
      return;
    }
    NodeStore.on(Backend.node(volume)).grow(Meta.name(volume), bytes);
    Backend.patch(volume, "{\"spec\": {\"capacity\": {\"storage\": \"%d\"}}}".formatted(bytes));
    Backend.patchStatus(
        claim,
        """
        {"conditions": [{"type": "FileSystemResizePending", "status": "True"}],
         "allocatedResources": {"storage": "%d"},
         "allocatedResourceStatuses": {"storage": "NodeResizePending"}}
        """
            .formatted(bytes));
  }

  private void warn(PersistentVolumeClaim claim, String reason, String message) {
    if (done.add(Meta.uid(claim) + reason)) {
      Cluster.admin()
          .resource(
              new EventBuilder()
                  .withNewMetadata()
                  .withNamespace(Meta.namespace(claim))
                  .withGenerateName("storage.")
                  .endMetadata()
                  .withInvolvedObject(reference(claim))
                  .withType("Warning")
                  .withReason(reason)
                  .withMessage(message)
                  .build())
          .create();
    }
  }

  private static PersistentVolume volume(
      String name,
      PersistentVolumeClaim claim,
      StorageClass storageClass,
      String node,
      String path,
      long bytes) {
    return new PersistentVolumeBuilder()
        .withNewMetadata()
        .withName(name)
        .addToAnnotations(Annotations.PROVISIONED_BY, storageClass.getProvisioner())
        .addToAnnotations(Backend.NODE, node)
        .endMetadata()
        .withNewSpec()
        .withClaimRef(reference(claim))
        .withStorageClassName(Meta.name(storageClass))
        .withPersistentVolumeReclaimPolicy(storageClass.getReclaimPolicy())
        .withAccessModes(claim.getSpec().getAccessModes())
        .withVolumeMode(claim.getSpec().getVolumeMode())
        .addToCapacity("storage", Sizes.quantity(bytes))
        .withNewLocal(null, path)
        .withNewNodeAffinity()
        .withNewRequired()
        .addNewNodeSelectorTerm()
        .addToMatchExpressions(
            new NodeSelectorRequirement("kubernetes.io/hostname", "In", List.of(node)))
        .endNodeSelectorTerm()
        .endRequired()
        .endNodeAffinity()
        .endSpec()
        .build();
  }

  private static ObjectReference reference(PersistentVolumeClaim claim) {
    return new ObjectReferenceBuilder()
        .withApiVersion("v1")
        .withKind(claim.getKind())
        .withNamespace(Meta.namespace(claim))
        .withName(Meta.name(claim))
        .withUid(Meta.uid(claim))
        .build();
  }
}
