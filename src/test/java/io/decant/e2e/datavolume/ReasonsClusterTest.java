package io.decant.e2e.datavolume;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Kubectl;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** One look at the object that the user made says what holds it up, and what to do. */
@OnCluster
class ReasonsClusterTest {
  private static final String SMALL = Dv.storage("decant-local", "16Mi");

  private final Disk disk = new Disk(41);
  private final Sandbox sandbox;

  ReasonsClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  private static Optional<String> readyReason(DataVolume volume) {
    return Condition.find(volume.status().conditions(), "Ready").map(Condition::reason);
  }

  private static void awaitRestarts(Dv volume, long count) {
    Await.until(
        "restarts",
        () -> Objects.requireNonNullElse(volume.get().status().restartCount(), 0L) >= count);
  }

  @Test
  void aFaultStaysUntilBytesFlow(FileServer server) throws IOException {
    try (var claims = new History<>(sandbox, PersistentVolumeClaim.class);
        var volumes = new History<>(sandbox, DataVolume.class);
        var http = new ControllerHttp()) {
      Dv sized = Dv.create(sandbox, "sized", Dv.fromUrl(server.url("disk")) + SMALL, Dv.NOW);
      Dv unsized =
          Dv.create(
              sandbox,
              "unsized",
              Dv.fromUrl(server.url("disk")) + Dv.storage("decant-local", ""),
              Dv.NOW);
      awaitRestarts(sized, 2);
      awaitRestarts(unsized, 1);

      assertThat(Kubectl.get(sandbox, "dv", "sized"))
          .satisfiesExactly(
              head -> assertThat(head).isEqualTo("NAME PHASE PROGRESS RESTARTS AGE REASON"),
              row -> assertThat(row).endsWith(" HttpError"));
      assertThat(unsized.awaitCondition("Ready", "HttpError").message())
          .contains("404", "Check the URL");
      String token =
          sandbox.user("tenant", Sandbox.may("", "persistentvolumeclaims", "list")).token();
      assertThat(http.json("/api/transfers?state=Error", token).path("total").asInt()).isEqualTo(2);
      assertThat(http.metric("decant_transfers", "import", "Error")).isGreaterThanOrEqualTo(2);
      assertThat(claims.changes("sized", Annotations.STATE))
          .containsOnlyOnce("Error")
          .endsWith("Error");
      for (String name : List.of("sized", "unsized")) {
        assertThat(volumes.changes(name, ReasonsClusterTest::readyReason))
            .containsOnlyOnce("HttpError")
            .endsWith("HttpError");
      }

      server.serve("disk", disk.bytes());
      disk.assertIn(sized.awaitFilled());
      disk.assertIn(unsized.awaitFilled());
      assertThat(claims.changes("sized", Annotations.POD_PHASE))
          .doesNotContain("Failed")
          .containsOnlyOnce("Running");
    }
  }

  @Test
  void aMisspeltPoolIsNamed() {
    String misspelt = sandbox.localClass(Map.of("pool", "defualt"), _ -> {});
    Dv volume =
        Dv.create(sandbox, "disk", "source: {blank: {}}, " + Dv.storage(misspelt, "16Mi"), Dv.NOW);

    assertThat(volume.awaitCondition("Ready", "InsufficientCapacity").message())
        .contains("no pool defualt", "correct the class's pool");
  }

  @Test
  void aCloneByTheProvisionerSaysWhatItWaitsFor() {
    Dv clone =
        Dv.create(
            sandbox,
            "clone",
            Dv.storage(
                "decant-local",
                "64Mi",
                "dataSourceRef: {kind: PersistentVolumeClaim, name: source}"));
    clone.awaitCondition("Ready", "WaitForFirstConsumer");
    clone.claim().annotate(Annotations.SELECTED_NODE, Cluster.nodeB());
    clone.awaitCondition("Ready", "CloneWithoutSource");

    Claim elsewhere = sandbox.claim("original").on(Cluster.nodeA()).create();
    disk.writeTo(elsewhere);
    sandbox.claim("source").on(Cluster.nodeA()).cloneOf(elsewhere).create();
    assertThat(clone.awaitCondition("Ready", "ApiError").message()).contains("PodSecurity");

    sandbox.enforce("baseline");
    disk.assertIn(clone.awaitFilled());
  }

  @Test
  void whatHoldsUpATemporaryElsewhereNamesItsNamespace(Sandbox golden) {
    Claim source = golden.claim("source").on(Cluster.nodeA()).create();
    source.awaitBound();
    HasMetadata quota =
        golden.create(
            "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: one}, spec: {hard: {persistentvolumeclaims: '1'}}}");
    Await.until(
        "the quota to count",
        () ->
            Cluster.admin()
                    .resourceQuotas()
                    .inNamespace(golden.namespace())
                    .withName("one")
                    .require()
                    .getStatus()
                    .getUsed()
                    .size()
                == 1);
    Dv clone =
        Dv.create(
            sandbox, "clone", Dv.fromClaim(source) + Dv.storage("decant-local", "64Mi"), Dv.NOW);

    assertThat(clone.awaitCondition("Ready", "ErrExceededQuota").message())
        .contains(golden.namespace(), "Raise the quota");
    Cluster.admin().resource(quota).delete();
    clone.awaitFilled();
  }

  @Test
  void aPodThatNamesItsNodeGetsItsVolumes(FileServer server) {
    Claim plain = sandbox.claim("plain").create();
    Claim imported =
        Dv.create(sandbox, "imported", Dv.fromUrl(server.serve("disk", disk.bytes())) + SMALL)
            .claim();

    disk.assertIn(
        sandbox.shell().mount(plain).edit(pod -> pod.getSpec().setNodeName(Cluster.nodeB())),
        imported);
  }

  @Test
  void misspellingsStayOnTheObject(FileServer server) {
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            "source: {http: {url: '%s', cheksum: 'sha256:00'}}, "
                    .formatted(server.serve("disk", disk.bytes()))
                + SMALL,
            Dv.NOW,
            "decant.io/replce: 'true'");
    Claim claim = sandbox.claim("plain").annotate("decant.io/cloneinuse", "true").create();

    assertThat(volume.awaitCondition("Ready", "Succeeded").message())
        .contains("spec.source.http.cheksum", "decant.io/replce");
    assertThat(sandbox.awaitEvent("disk", "UnknownField").getType()).isEqualTo("Warning");
    assertThat(claim.awaitEvent("UnknownField").getMessage()).contains("decant.io/cloneinuse");
  }

  @Test
  void aClaimWithNoRoomForItsStatusSaysSo(FileServer server) {
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", disk.bytes())) + SMALL,
            Dv.NOW,
            "example.test/notes: " + "x".repeat(261_000),
            "example.test/team: blue");

    assertThat(volume.awaitCondition("Ready", "AnnotationsTooLarge").message())
        .contains("256 KiB", "Shorten");
    volume.claim().annotateAs(Cluster.admin(), "example.test/notes", null);
    disk.assertIn(volume.awaitFilled());
    assertThat(volume.claim().annotation("example.test/team")).isEqualTo("blue");
  }

  @Test
  void anUploadThatNobodyHasBegunIsWaiting() {
    Dv volume =
        Dv.create(sandbox, "disk", "source: {upload: {}}, " + SMALL, Dv.NOW)
            .awaitPhase("UploadReady");

    assertThat(volume.claim().annotation(Annotations.STATE)).isEqualTo("Waiting");
    assertThat(volume.claim().annotation(Annotations.REASON)).isEqualTo("WaitingForUpload");
    assertThat(volume.awaitCondition("Running", "Pod is running").holds()).isTrue();
  }

  @Test
  void theThirdEvictionIsTheLast(FileServer server) {
    var never = new CountDownLatch(1);
    Dv volume =
        Dv.create(
            sandbox, "disk", Dv.fromUrl(server.serve("disk", disk.halting(never))) + SMALL, Dv.NOW);
    Set<String> evicted = new HashSet<>();
    // The kubelet knows nothing of these evictions, and may write Running over one at any time.
    Await.until(
        "the last eviction",
        () -> {
          for (Pod worker : sandbox.pods()) {
            if (Pods.phase(worker).equals(Pods.RUNNING) && !Meta.deleting(worker)) {
              evict(worker);
              evicted.add(Meta.uid(worker));
            }
          }
          return volume.get().getStatus();
        },
        status -> status != null && "Failed".equals(status.phase()));

    assertThat(evicted).hasSize(3);
    assertThat(volume.awaitCondition("Ready", "Evicted").message())
        .contains("three times", "Over its limit.", "ephemeral storage");
    never.countDown();
  }

  /** The kubelet would take minutes to find each full volume, and then write this. */
  private static void evict(Pod worker) {
    assertThat(worker.getSpec().getVolumes().getFirst().getEmptyDir().getSizeLimit())
        .hasToString("162Mi");
    assertThat(worker.getSpec().getContainers().getFirst().getResources().getRequests())
        .containsKey("ephemeral-storage");
    Cluster.admin()
        .resource(worker)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"status\": {\"phase\": \"Failed\", \"reason\": \"Evicted\", \"message\": \"Over its limit.\"}}");
  }
}
