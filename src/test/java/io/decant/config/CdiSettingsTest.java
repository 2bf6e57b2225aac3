package io.decant.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CdiSettingsTest {
  @Test
  void aMeshsContainerDoesNotGiveTheWorkerImage() {
    List<Container> containers =
        Stream.of("linkerd-proxy", "controller")
            .map(name -> new ContainerBuilder().withName(name).build())
            .toList();
    assertThat(CdiSettings.ownContainer(containers).getName()).isEqualTo("controller");
  }
}
