package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshotContent;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import java.util.Optional;

/**
 * A simulated CSI driver with its sidecars: it provisions, clones, snapshots, expands and deletes.
 */
record Driver(Simulation simulation) {
  static final String NAME = "lab.decant.io";

  /** On a claim: what its new volume holds. */
  static final String CONTENT = "lab.decant.io/content";

  void serve(PersistentVolumeClaim claim) {
    if (!Meta.is(claim, "volume.kubernetes.io/storage-provisioner", NAME) || Meta.deleting(claim)) {
      return;
    }
    if (Claims.volumeName(claim).isEmpty()) {
      seed(claim)
          .ifPresent(
              content -> simulation.once("provision", claim, () -> provision(claim, content)));
    } else if (Claims.bound(claim) && Claims.capacityBytes(claim) < Claims.requestedBytes(claim)) {
      simulation.once("expand", claim, () -> expand(claim));
    }
  }

  void reclaim(PersistentVolume volume) {
    if (Claims.driver(volume).equals(NAME)
        && "Released".equals(volume.getStatus().getPhase())
        && volume.getSpec().getPersistentVolumeReclaimPolicy().equals("Delete")) {
      simulation.once("delete", volume, () -> simulation.admin.resource(volume).delete());
    }
  }

  void take(VolumeSnapshotContent content) {
    PersistentVolume source =
        simulation.volumes.getByKey(String.valueOf(content.getSpec().source().volumeHandle()));
    if (source == null || !content.getSpec().driver().equals(NAME)) {
      return;
    }
    simulation.once(
        "cut",
        content,
        () -> {
          simulation.data.put(Meta.name(content), simulation.data.get(Meta.name(source)));
          simulation.patch(
              content,
              "status",
              "\"status\": {\"creationTime\": 0, \"readyToUse\": true, \"restoreSize\": %d}"
                  .formatted(Sizes.storage(source.getSpec().getCapacity())));
        });
  }

  /** Empty for a populator's claim, and while the source is not ready. */
  private Optional<String> seed(PersistentVolumeClaim claim) {
    TypedObjectReference source = claim.getSpec().getDataSourceRef();
    if (source == null) {
      return Optional.of(Meta.annotation(claim, CONTENT).orElse("nothing"));
    }
    String key = Meta.namespace(claim) + "/" + source.getName();
    return switch (source.getKind()) {
      case "PersistentVolumeClaim" ->
          Optional.ofNullable(simulation.claims.getByKey(key))
              .filter(Claims::bound)
              .map(simulation::content);
      case "VolumeSnapshot" ->
          Optional.ofNullable(simulation.snapshots.getByKey(key))
              .map(found -> simulation.data.get("snapcontent-" + Meta.uid(found)));
      default -> Optional.empty();
    };
  }

  private void provision(PersistentVolumeClaim claim, String content) {
    String name = "pvc-" + Meta.uid(claim);
    simulation.data.put(name, content);
    var volume =
        new PersistentVolumeBuilder()
            .withNewMetadata()
            .withName(name)
            .addToAnnotations(Annotations.PROVISIONED_BY, NAME)
            .endMetadata()
            .withNewSpec()
            .withNewCsi()
            .withDriver(NAME)
            .withVolumeHandle(name)
            .endCsi()
            .withCapacity(claim.getSpec().getResources().getRequests())
            .withAccessModes("ReadWriteOnce")
            .withStorageClassName(Claims.className(claim))
            .withPersistentVolumeReclaimPolicy("Delete")
            .withClaimRef(pointingAt(claim))
            .endSpec();
    simulation.admin.resource(volume.build()).create();
  }

  /** The kubelet finishes it. */
  private void expand(PersistentVolumeClaim claim) {
    simulation.patch(
        simulation.volumes.getByKey(claim.getSpec().getVolumeName()),
        null,
        "\"spec\": {\"capacity\": {\"storage\": \"%d\"}}".formatted(Claims.requestedBytes(claim)));
    simulation.patch(
        claim,
        "status",
        "\"status\": {\"conditions\": [{\"type\": \"FileSystemResizePending\", \"status\": \"True\"}]}");
  }

  private static ObjectReference pointingAt(HasMetadata object) {
    return new ObjectReference(
        object.getApiVersion(),
        null,
        object.getKind(),
        Meta.name(object),
        Meta.namespace(object),
        null,
        Meta.uid(object));
  }
}
