package io.decant.e2e.storage;

import io.decant.api.Meta;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.TopologySelectorLabelRequirement;
import io.fabric8.kubernetes.api.model.TopologySelectorTerm;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A storage class of Decant's CSI driver or, with {@code DECANT_CSI_DRIVER} set, of that one. */
public record DriverClass(String name) {
  /** Expandable, with immediate binding on the first node and reclaim Delete, unless changed. */
  public static DriverClass in(Sandbox sandbox, Consumer<StorageClass> change) {
    Optional<String> other = Meta.text(System.getenv("DECANT_CSI_DRIVER"));
    return new DriverClass(
        sandbox.csiClass(
            other.isPresent() ? Map.of() : Map.of("pool", "reflink"),
            storageClass -> {
              storageClass.setVolumeBindingMode("Immediate");
              other.ifPresentOrElse(
                  storageClass::setProvisioner,
                  () -> storageClass.setAllowedTopologies(firstNode()));
              change.accept(storageClass);
            }));
  }

  public static DriverClass in(Sandbox sandbox) {
    return in(sandbox, _ -> {});
  }

  public Claim.Builder claim(Sandbox sandbox, String claim) {
    return sandbox.claim(claim).storageClass(name);
  }

  private static List<TopologySelectorTerm> firstNode() {
    var hostname =
        new TopologySelectorLabelRequirement("kubernetes.io/hostname", List.of(Cluster.nodeA()));
    return List.of(new TopologySelectorTerm(List.of(hostname)));
  }
}
