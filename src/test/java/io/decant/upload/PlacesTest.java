package io.decant.upload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PlacesTest {
  @Test
  void twoFullNamespacesFillAReplicaUntilOneUploadEnds() {
    var places = new Places();
    for (int i = 0; i < 32; i++) {
      places.take("a");
      places.take("b");
    }
    assertThatThrownBy(() -> places.take("c")).hasMessageContaining("64 uploads already");

    places.free("a");
    assertThatThrownBy(() -> places.take("b")).hasMessageContaining("32 uploads to this namespace");
    places.take("c");
    assertThat(places.taken()).isEqualTo(64);
  }
}
