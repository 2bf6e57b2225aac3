package io.decant.transfer.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransferControlsTest {
  @ParameterizedTest
  @CsvSource({
    "50Mi,52428800",
    "' 50 miB/s ',52428800",
    "1.5G,1500000000",
    "200k,200000",
    "1,65536",
    "0,9223372036854775807",
    "fast,",
    "-1,",
    "5Mb,",
    "1e9,"
  })
  void aRateIsReadAsTheAdmissionPolicyAllowsIt(String text, Long expected) throws IOException {
    var claim =
        new PersistentVolumeClaimBuilder()
            .withNewMetadata()
            .addToAnnotations(Annotations.RATE_LIMIT, text)
            .endMetadata()
            .build();
    String policy =
        Files.readString(Path.of("kubernetes/base/policies.yaml"))
            .replaceFirst("(?s).*?matches\\('([^']*)'.*", "$1");

    assertThat(TransferControls.of(claim).bytesPerSecond())
        .isEqualTo(Optional.ofNullable(expected));
    assertThat(text.strip().matches(policy)).isEqualTo(expected != null);
  }

  @Test
  void aLimitOverridesItsOwnersAndEitherMayPause() {
    var owner =
        new PersistentVolumeClaimBuilder()
            .withNewMetadata()
            .addToAnnotations(Annotations.RATE_LIMIT, "1Mi")
            .addToAnnotations(Annotations.PAUSED, "true")
            .endMetadata()
            .build();
    Optional<Long> none = Optional.of(TransferControls.UNLIMITED);

    assertThat(new TransferControls(false, none).or(Optional.of(owner)))
        .isEqualTo(new TransferControls(true, none));
    assertThat(new TransferControls(false, Optional.empty()).or(Optional.of(owner)))
        .isEqualTo(new TransferControls(true, Optional.of(1L << 20)));
  }
}
