package io.decant.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.storage.StorageClassBuilder;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KnownProvisionersTest {
  private static Optional<KnownProvisioners.Advice> advice(
      String driver, Map<String, String> parameters) {
    return KnownProvisioners.advice(
        new StorageClassBuilder().withProvisioner(driver).withParameters(parameters).build());
  }

  @ParameterizedTest
  @CsvSource({
    "driver.longhorn.io, migratable, ' True', sharedBlock,",
    "driver.longhorn.io, migratable, false, block,",
    "pxd.portworx.com, repl, 3, sharedBlock,",
    "csi.trident.netapp.io, backendType, ontap-nas-economy, sharedFiles,",
    "csi.trident.netapp.io, backendType, ontap-san, sharedBlock,",
    "linstor.csi.linbit.com, placementCount, 2, sharedBlock,",
    "csi-powerstore.dellemc.com, csi.storage.k8s.io/fstype, nfs, sharedFiles,",
    "rook-ceph.rbd.csi.ceph.com, pool, vms, sharedBlock,",
    "rbd.csi.ceph.com, pool, vms, sharedBlock,",
    "ebs.csi.aws.com, type, io1, block, 4Gi"
  })
  void parametersDecideTheBestModeAndTheSmallestSize(
      String driver, String name, String value, String mode, String minimum) {
    KnownProvisioners.Advice advice = advice(driver, Map.of(name, value)).orElseThrow();
    assertThat(advice.modes()).startsWith(mode);
    assertThat(advice.minimum()).isEqualTo(minimum);
  }

  @Test
  void nothingIsGuessedOfADriverWhoseBackendIsNotNamed() {
    assertThat(advice("csi.trident.netapp.io", Map.of())).isEmpty();
  }

  @Test
  void everyEntryCanBeRead() {
    assertThat(KnownProvisioners.ALL)
        .hasSizeGreaterThan(30)
        .allSatisfy(
            entry -> {
              assertThat(entry.propertySets()).isNotEmpty();
              assertThat(entry.cloneStrategy()).isIn(null, "copy", "csi-clone");
              assertThat(Objects.requireNonNullElse(entry.minimum(), "1Gi")).matches("\\d+Gi");
              assertThat(String.valueOf(entry.when())).isLowerCase();
            });
  }
}
