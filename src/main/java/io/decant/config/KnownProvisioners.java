package io.decant.config;

import io.decant.api.Claims;
import io.decant.api.Serialization;
import io.decant.api.StorageProfile;
import io.decant.protocol.CsiDriver;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What well-known provisioners support. The facts are in {@code provisioners.yaml}. */
final class KnownProvisioners {
  /** One entry of that file, which describes the fields. */
  record Advice(
      List<String> drivers,
      @Nullable Map<String, String> when,
      List<String> modes,
      @Nullable String cloneStrategy,
      @Nullable String minimum) {
    List<StorageProfile.PropertySet> propertySets() {
      return modes.stream().map(mode -> Objects.requireNonNull(MODES.get(mode), mode)).toList();
    }

    private boolean fits(String provisioner, Map<String, String> parameters) {
      return drivers.stream()
              .anyMatch(
                  driver ->
                      driver.startsWith("*.")
                          ? ("." + provisioner).endsWith(driver.substring(1))
                          : provisioner.equals(driver))
          && (when == null
              || when.entrySet().stream()
                  .allMatch(
                      rule -> parameters.getOrDefault(rule.getKey(), "").matches(rule.getValue())));
    }
  }

  /** What nearly every provisioner can do, and so the guess for an unknown one. */
  static final StorageProfile.PropertySet FILES = mode("ReadWriteOnce", Claims.FILESYSTEM);

  private static final Map<String, StorageProfile.PropertySet> MODES =
      Map.of(
          "sharedBlock", mode("ReadWriteMany", Claims.BLOCK),
          "sharedFiles", mode("ReadWriteMany", Claims.FILESYSTEM),
          "block", mode("ReadWriteOnce", Claims.BLOCK),
          "files", FILES);

  static final List<Advice> ALL =
      Serialization.SERIALIZATION
          .unmarshal(KnownProvisioners.class.getResourceAsStream("provisioners.yaml"), Table.class)
          .provisioners();

  private record Table(List<Advice> provisioners) {}

  private KnownProvisioners() {}

  static Optional<Advice> advice(StorageClass storageClass) {
    Map<String, String> parameters = parameters(storageClass);
    return ALL.stream()
        .filter(entry -> entry.fits(storageClass.getProvisioner(), parameters))
        .findFirst();
  }

  /**
   * Whether each Filesystem volume is a device with a filesystem of its own, as far as is known.
   */
  static boolean formatsVolumes(StorageClass storageClass) {
    Map<String, String> parameters = parameters(storageClass);
    if (Claims.isLocal(storageClass.getProvisioner())) {
      return storageClass.getProvisioner().equals(CsiDriver.NAME)
          || "image".equals(parameters.get("plugin"));
    }
    return parameters.getOrDefault("fstype", "").matches("ext[34]|xfs")
        || advice(storageClass)
            .filter(known -> known.propertySets().getFirst().volumeMode().equals(Claims.BLOCK))
            .isPresent();
  }

  private static Map<String, String> parameters(StorageClass storageClass) {
    Map<String, String> plain = new HashMap<>();
    storageClass
        .getParameters()
        .forEach(
            (name, value) ->
                plain.put(
                    name.strip().toLowerCase(Locale.ROOT).replace("csi.storage.k8s.io/", ""),
                    value.strip().toLowerCase(Locale.ROOT)));
    return plain;
  }

  private static StorageProfile.PropertySet mode(String access, String volume) {
    return new StorageProfile.PropertySet(List.of(access), volume);
  }
}
