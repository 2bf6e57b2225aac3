package io.decant.e2e;

import static io.decant.e2e.HostileObjectsClusterTest.assertWorksWithoutARestart;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** No objects can exhaust a controller, which has its shipped memory limit here. */
@OnCluster
@Isolated
class LargeObjectsSoak {
  @Test
  void largeAnnotationsAreSurvivedWhenTheyAreWatchedAndWhenTheyAreListed(
      Sandbox tenant, Sandbox neighbour) {
    var random = new Random(8);
    var claims = Cluster.admin().persistentVolumeClaims().inNamespace(tenant.namespace());
    try {
      for (int number = 0; number < 550; number++) {
        byte[] noise = new byte[125_000];
        random.nextBytes(noise);
        tenant
            .claim("big-" + number)
            .storageClass("")
            .annotate(
                number % 2 == 0 ? "example.test/big" : "kubevirt.io/big",
                HexFormat.of().formatHex(noise))
            .create();
      }
      assertThat(tenant.awaitEvent("big-549", "Unreadable").getMessage()).contains("shorten");
      assertWorksWithoutARestart(neighbour, "watched");

      Cluster.withoutController(() -> {});
      assertWorksWithoutARestart(neighbour, "listed");
    } finally {
      Host.run(
          Path.of("."),
          "kubectl delete --raw /api/v1/namespaces/$1/persistentvolumeclaims >/dev/null",
          tenant.namespace());
      Await.until(
          "the claims to go",
          () -> claims.list(new ListOptionsBuilder().withLimit(1L).build()).getItems().isEmpty());
    }
  }
}
