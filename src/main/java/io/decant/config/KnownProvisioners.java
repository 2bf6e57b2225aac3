package io.decant.config;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.api.Strategy;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What well-known provisioners support, by their own documentation. */
final class KnownProvisioners {
  /** Modes, best first, and the clone strategy if a snapshot is not the best one. */
  record Advice(List<StorageProfile.PropertySet> modes, @Nullable Strategy strategy) {}

  private static final StorageProfile.PropertySet SHARED_BLOCK =
      mode("ReadWriteMany", Claims.BLOCK);
  private static final StorageProfile.PropertySet SHARED_FILES =
      mode("ReadWriteMany", Claims.FILESYSTEM);
  private static final StorageProfile.PropertySet BLOCK = mode("ReadWriteOnce", Claims.BLOCK);

  /** What nearly every provisioner can do, and so the guess for an unknown one. */
  static final StorageProfile.PropertySet FILES = mode("ReadWriteOnce", Claims.FILESYSTEM);

  private KnownProvisioners() {}

  static Optional<Advice> advice(StorageClass storageClass) {
    // Ceph's operators put their namespace before the driver's name.
    String driver =
        storageClass
            .getProvisioner()
            .replaceFirst("^.*\\.((rbd|cephfs)\\.csi\\.ceph\\.com)$", "$1");
    return Optional.ofNullable(
        switch (driver) {
          case Claims.LOCAL_PROVISIONER ->
              new Advice(
                  servesBlock(storageClass) ? List.of(FILES, BLOCK) : List.of(FILES),
                  Strategy.CSI_CLONE);
          case "rbd.csi.ceph.com" ->
              new Advice(List.of(SHARED_BLOCK, BLOCK, FILES), Strategy.CSI_CLONE);
          case "cephfs.csi.ceph.com" ->
              new Advice(List.of(SHARED_FILES, FILES), Strategy.CSI_CLONE);
          case "nfs.csi.k8s.io", "efs.csi.aws.com", "file.csi.azure.com" ->
              new Advice(List.of(SHARED_FILES, FILES), Strategy.COPY);
          case "ebs.csi.aws.com",
              "pd.csi.storage.gke.io",
              "disk.csi.azure.com",
              "cinder.csi.openstack.org",
              "csi.vsphere.vmware.com",
              "driver.longhorn.io",
              "topolvm.io" ->
              new Advice(List.of(BLOCK, FILES), null);
          case "hostpath.csi.k8s.io" -> new Advice(List.of(FILES, BLOCK), null);
          case "rancher.io/local-path", "kubevirt.io.hostpath-provisioner" ->
              new Advice(List.of(FILES), Strategy.COPY);
          default -> null;
        });
  }

  /**
   * Whether each Filesystem volume is a device with a filesystem of its own, as far as is known.
   */
  static boolean formatsVolumes(StorageClass storageClass) {
    Map<String, String> parameters = new HashMap<>();
    storageClass
        .getParameters()
        .forEach(
            (name, value) ->
                parameters.put(
                    name.strip().toLowerCase(Locale.ROOT), value.strip().toLowerCase(Locale.ROOT)));
    if (storageClass.getProvisioner().equals(Claims.LOCAL_PROVISIONER)) {
      return "image".equals(parameters.get("plugin"));
    }
    String type =
        parameters.getOrDefault("csi.storage.k8s.io/fstype", parameters.getOrDefault("fstype", ""));
    return type.matches("ext[34]|xfs")
        || advice(storageClass)
            .filter(known -> known.modes().getFirst().volumeMode().equals(Claims.BLOCK))
            .isPresent();
  }

  private static boolean servesBlock(StorageClass storageClass) {
    return Meta.text(storageClass.getParameters().get("plugin"))
        .filter("directory"::equalsIgnoreCase)
        .isEmpty();
  }

  private static StorageProfile.PropertySet mode(String access, String volume) {
    return new StorageProfile.PropertySet(List.of(access), volume);
  }
}
