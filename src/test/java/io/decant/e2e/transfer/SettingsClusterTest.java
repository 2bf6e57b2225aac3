package io.decant.e2e.transfer;

import static io.decant.e2e.support.Populators.cloning;
import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Settings reach a restarted controller from its ConfigMap, and transfers run on meanwhile. */
@OnCluster
@Isolated
class SettingsClusterTest {
  private final Disk disk = new Disk(9);

  @Test
  void limitsAndFallbackFollowTheConfigMap(Sandbox busy, Sandbox quiet, FileServer server) {
    CountDownLatch rest = new CountDownLatch(1);
    String url = server.serve("disk", disk.halting(rest));
    try (var pods = new History<>(busy, Pod.class)) {
      Claim running = importing(busy.claim("running").on(Cluster.nodeA()), url).create();
      running.awaitAnnotation(Annotations.POD_PHASE, "Running");
      configure(Map.of("decant.transfers.per.source", "1\n", "decant.clone.fallback.after", "1s"));

      Claim second = importing(busy.claim("second").on(Cluster.nodeA()), url).create();
      second.awaitAnnotation(
          Annotations.MESSAGE, "Number 1 in the queue: at most 1 from this source run at once.");
      Claim neighbour = importing(quiet.claim("neighbour"), url).create();
      neighbour.awaitAnnotation(Annotations.REASON, "Queued");
      assertThat(neighbour.annotation(Annotations.MESSAGE))
          .as("a namespace with nothing running goes first")
          .startsWith("Number 1 ");
      rest.countDown();
      follow(neighbour);
      assertThat(second.annotation(Annotations.STATE)).isNotEqualTo("Succeeded");
      follow(second);
      assertThat(pods.temporaries()).as("the first worker outlived its controller").hasSize(2);

      TestStorage storage = TestStorage.in(busy, TestStorage.preferring("csi-clone"));
      Claim source = storage.claim(busy, "source").create();
      disk.writeTo(source);
      storage.fail(TestStorage.Operation.CLONE);
      Claim clone = cloning(storage.claim(busy, "clone"), source).create();
      assertThat(follow(clone).annotation(Annotations.CLONE_FALLBACK_REASON))
          .contains(TestStorage.FAULT);
      disk.assertIn(running, second, clone);
      Leaks.awaitNone(clone);
    } finally {
      configure(Map.of());
    }
  }

  @Test
  void importsThatNeverEndHoldUpOnlyTheirOwnNamespace(
      Sandbox greedy, Sandbox quiet, FileServer server) {
    var never = new CountDownLatch(1);
    String endless = server.serve("endless", disk.halting(never));
    String url = server.serve("disk", disk.bytes());
    configure(
        Map.of(
            "decant.transfers.per.node",
            "2",
            "decant.transfers.per.source",
            "2",
            "decant.transfers.turn.within",
            "15s"));
    try (var claims = new History<>(quiet, PersistentVolumeClaim.class)) {
      Claim source = greedy.claim("source").on(Cluster.nodeA()).create();
      source.awaitBound();
      for (String name : List.of("first", "second")) {
        Claim claim =
            importing(greedy.claim(name).on(Cluster.nodeA()), endless)
                .create()
                .awaitAnnotation(Annotations.POD_PHASE, "Running");
        Cluster.admin()
            .pods()
            .inNamespace(greedy.namespace())
            .withName(claim.annotation(Annotations.IMPORT_POD))
            .patch(
                PatchContext.of(PatchType.JSON_MERGE),
                "{\"metadata\": {\"annotations\": {\"decant.io/turn\": \"x,%s\"}}}"
                    .formatted(Cluster.nodeB()));
      }
      Claim clone = greedy.claim("clone").on(Cluster.nodeA()).cloneOf(source).create();

      follow(importing(quiet.claim("idle-node").on(Cluster.nodeB()), url).create());
      assertThat(claims.changes("idle-node", Annotations.REASON)).doesNotContain("Queued");
      disk.assertIn(follow(importing(quiet.claim("busy-node").on(Cluster.nodeA()), url).create()));
      assertThat(clone.awaitEvent("Queued").getMessage()).contains("2 on node " + Cluster.nodeA());
      assertThat(clone.phase()).isEqualTo("Pending");
      never.countDown();
      clone.awaitBound();

      var measured = new CountDownLatch(1);
      String unsized =
          Dv.fromUrl(
                  server.serve(
                      "unsized",
                      exchange -> {
                        Await.until("the test to go on", () -> measured.getCount() == 0);
                        server.file(disk.bytes()).handle(exchange);
                      }))
              + Dv.storage("decant-local", "");
      List<Dv> volumes =
          Stream.of("a", "b", "c").map(name -> Dv.create(greedy, name, unsized)).toList();
      Await.until(
          "one to be queued",
          () ->
              volumes.stream()
                  .anyMatch(volume -> volume.get().status().toString().contains("Queued")));
      Await.asserted(
          () ->
              assertThat(greedy.pods())
                  .filteredOn(pod -> Meta.name(pod).startsWith("size-detection-"))
                  .hasSize(2));
      measured.countDown();
      volumes.forEach(Dv::claim);
    } finally {
      never.countDown();
      configure(Map.of());
    }
  }

  @Test
  void aBadSettingStopsTheControllerAndIsNamed() {
    PodSpec spec =
        Cluster.controller()
            .getSpec()
            .edit()
            .withRestartPolicy("Never")
            .editFirstContainer()
            .addToEnv(new EnvVar("DECANT_RECONCILE_THREADS", "0", null))
            .endContainer()
            .build();
    var pod =
        Cluster.admin()
            .resource(
                new PodBuilder()
                    .withNewMetadata()
                    .withNamespace(Cluster.NAMESPACE)
                    .withName("misconfigured")
                    .endMetadata()
                    .withSpec(spec)
                    .build());
    pod.create();
    try {
      Pod ended = Await.until("the controller to stop", pod::require, Pods::ended);
      assertThat(
              ended
                  .getStatus()
                  .getContainerStatuses()
                  .getFirst()
                  .getState()
                  .getTerminated()
                  .getMessage())
          .contains("decant.reconcile.threads", "from 1 to");
    } finally {
      pod.delete();
    }
  }

  private static void configure(Map<String, String> settings) {
    Cluster.admin()
        .configMaps()
        .inNamespace(Cluster.NAMESPACE)
        .withName("decant-config")
        .edit(map -> map.edit().withData(settings).build());
    List<Pod> before = Cluster.podsOf(Cluster.CONTROLLER);
    before.forEach(pod -> Cluster.admin().resource(pod).delete());
    Cluster.controller();
  }
}
