package io.decant.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** No request can exhaust a controller, which has its shipped memory limit here. */
@OnCluster
@Isolated
class HostileObjectsClusterTest {
  private static final String BLANK = "source: {blank: {}}, " + Dv.storage("decant-local", "16Mi");

  static void assertWorksWithoutARestart(Sandbox neighbour, String name) {
    Dv.create(neighbour, name, BLANK, Dv.NOW).awaitFilled();
    assertThat(Cluster.podsOf(Cluster.CONTROLLER))
        .flatMap(pod -> pod.getStatus().getContainerStatuses())
        .extracting(ContainerStatus::getRestartCount)
        .containsOnly(0);
  }

  @Test
  void theWebhookRefusesWhatItCannotAffordToRead(Sandbox tenant) throws IOException {
    String body =
        "{\"request\": {\"uid\": \"1\", \"object\": [" + "{},".repeat(2_300_000) + "{}]}}";
    try (var http = new ControllerHttp();
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var answers =
          Stream.of("admission", "profile", "admission", "profile")
              .map(
                  route ->
                      CompletableFuture.supplyAsync(
                          () -> http.post("/api/" + route, body), threads))
              .toList();

      assertThat(answers)
          .allSatisfy(
              answer ->
                  assertThat(answer.join().toString())
                      .containsAnyOf("too large", "Too many large"));
    }
    assertThatThrownBy(
            () ->
                Dv.create(
                    tenant,
                    "tiny",
                    "source: {blank: {}}, " + Dv.storage("decant-local", "'1e-99999999'")))
        .hasMessageContaining("at least 1Mi");
    assertWorksWithoutARestart(tenant, "ordinary");
  }
}
