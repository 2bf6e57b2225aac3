package io.decant.api;

import io.decant.protocol.CsiDriver;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimStatus;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Facts about claims, volumes and classes that need no cluster to answer. */
public final class Claims {
  /** The name of Decant's provisioner of volumes that need no CSI driver. */
  public static final String LOCAL_PROVISIONER = "decant.io/local";

  public static final String NODE_COPY_PREFIX = "node-copy-";
  public static final String MOVE_PREFIX = "move-";
  public static final String BLOCK = "Block";
  public static final String FILESYSTEM = "Filesystem";

  private Claims() {}

  /** Whether that provisioner or driver is Decant. */
  public static boolean isLocal(String provisioner) {
    return provisioner.equals(LOCAL_PROVISIONER) || provisioner.equals(CsiDriver.NAME);
  }

  public static boolean block(PersistentVolumeClaim claim) {
    return BLOCK.equals(claim.getSpec().getVolumeMode());
  }

  public static String phase(PersistentVolumeClaim claim) {
    return Optional.ofNullable(claim.getStatus())
        .map(PersistentVolumeClaimStatus::getPhase)
        .orElse("Pending");
  }

  public static boolean bound(PersistentVolumeClaim claim) {
    return phase(claim).equals("Bound");
  }

  public static boolean lost(PersistentVolumeClaim claim) {
    return phase(claim).equals("Lost");
  }

  public static Optional<String> volumeName(PersistentVolumeClaim claim) {
    return Meta.text(claim.getSpec().getVolumeName());
  }

  public static Optional<String> selectedNode(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.SELECTED_NODE);
  }

  /** Null while no class is assigned yet; empty when the claim asks for none. */
  public static @Nullable String className(PersistentVolumeClaim claim) {
    return Meta.annotations(claim)
        .getOrDefault(
            "volume.beta.kubernetes.io/storage-class", claim.getSpec().getStorageClassName());
  }

  public static long requestedBytes(PersistentVolumeClaim claim) {
    return Sizes.storage(claim.getSpec().getResources().getRequests());
  }

  /** 0 until the claim is bound. */
  public static long capacityBytes(PersistentVolumeClaim claim) {
    return claim.getStatus() == null ? 0 : Sizes.storage(claim.getStatus().getCapacity());
  }

  public static boolean waitsForConsumer(StorageClass storageClass) {
    return "WaitForFirstConsumer".equals(storageClass.getVolumeBindingMode());
  }

  /** The CSI driver or provisioner behind a volume; empty for a static one. */
  public static String driver(PersistentVolume volume) {
    return volume.getSpec().getCsi() != null
        ? volume.getSpec().getCsi().getDriver()
        : Meta.annotation(volume, Annotations.PROVISIONED_BY).orElse("");
  }

  /**
   * Whether a provisioner made the volume for this claim. Such a volume comes after its claim and
   * names it from the start; Kubernetes marks one that it chose itself.
   */
  public static boolean provisionedFor(PersistentVolume volume, PersistentVolumeClaim claim) {
    return Meta.name(volume).endsWith(Meta.uid(claim))
        || (!Meta.has(volume, "pv.kubernetes.io/bound-by-controller")
            && reservedFor(volume, claim)
            && !Meta.created(volume).isBefore(Meta.created(claim)));
  }

  /** Whether the volume's claim reference names exactly this claim. */
  public static boolean reservedFor(PersistentVolume volume, PersistentVolumeClaim claim) {
    ObjectReference reference = volume.getSpec().getClaimRef();
    return reference != null && Meta.uid(claim).equals(reference.getUid());
  }
}
