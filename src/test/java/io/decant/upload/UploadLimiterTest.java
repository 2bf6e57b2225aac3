package io.decant.upload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class UploadLimiterTest {
  @Test
  void twoFullNamespacesFillAReplicaUntilOneUploadEnds() {
    var limiter = new UploadLimiter();
    for (int i = 0; i < 32; i++) {
      limiter.take("a");
      limiter.take("b");
    }
    assertThatThrownBy(() -> limiter.take("c")).hasMessageContaining("64 uploads already");

    limiter.free("a");
    assertThatThrownBy(() -> limiter.take("b"))
        .hasMessageContaining("32 uploads to this namespace");
    limiter.take("c");
    assertThat(limiter.taken()).isEqualTo(64);
  }
}
