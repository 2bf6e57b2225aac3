package io.decant.e2e.move;

import static io.decant.e2e.support.Sandbox.may;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@OnCluster
class MoveClusterTest {
  private static final String LISTING =
      "cd /mnt/data; find . -mindepth 1 -path ./lost+found -prune -o -exec stat -c '%n %F %a %u:%g' {} + | sort; cat db/* | cksum";

  private final Disk disk = new Disk(191);
  private final Sandbox sandbox;

  MoveClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void aTreeIsCopiedAheadAndKeepsItsNameOwnersAndLastWrites() {
    sandbox.enforce("baseline");
    HasMetadata owner =
        sandbox.create("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}");
    Claim claim =
        sandbox
            .claim("data")
            .storageClass("decant")
            .on(Cluster.nodeA())
            .annotate("example.com/note", "kept")
            .edit(
                draft -> {
                  draft.getMetadata().setLabels(Map.of("app", "db"));
                  draft.getMetadata().setOwnerReferences(List.of(Meta.controlledBy(owner)));
                })
            .create();
    PersistentVolume old = claim.awaitBound();
    Move move;
    String expected;
    try (var workload = sandbox.shell().asRoot().mount(claim).start()) {
      workload.run(
          "cd /mnt/data; mkdir -m 700 db; seq 900000 >db/table; echo x >db/gone; chown -R 999:999 db; sync");
      // The workers need more than the tenant's own pods may have.
      sandbox.enforce("restricted");
      move = Move.create(sandbox, "away", "claimName: data, nodeName: " + Cluster.nodeB());
      assertThat(move.await("WaitingForPod").message()).contains(workload.name());
      assertThat(
              Cluster.admin()
                  .persistentVolumeClaims()
                  .inNamespace(Cluster.NAMESPACE)
                  .withName("move-" + Meta.uid(move.resource().require()) + "-target")
                  .require())
          .matches(Transfers::succeeded, "is copied ahead");
      expected = workload.run("cd /mnt/data; echo late >>db/table; mv db/gone db/new; " + LISTING);
    }
    move.await("Succeeded");

    PersistentVolumeClaim moved = claim.get();
    assertThat(NodeAgent.of(claim.awaitBound()).node()).isEqualTo(Cluster.nodeB());
    assertThat(Meta.labels(moved)).containsEntry("app", "db");
    assertThat(Meta.annotations(moved))
        .containsEntry("example.com/note", "kept")
        .doesNotContainKey(Annotations.MOVE);
    assertThat(Meta.controls(owner, moved)).isTrue();
    sandbox.enforce("baseline");
    assertThat(sandbox.shell().asRoot().mountReadOnly(claim).run(LISTING))
        .isEqualTo(expected)
        .contains("700 999:999");
    move.awaitNoLeftovers(1);
    assertThat(NodeAgent.of(old).folders(Meta.name(old))).isEmpty();
  }

  @Test
  void aDataVolumesDeviceChangesItsClassWithinAFullQuotaAndIsListed(FileServer server)
      throws IOException {
    Claim claim =
        Dv.create(
                sandbox,
                "data",
                Dv.fromUrl(server.serve("disk", disk.bytes()))
                    + Dv.storage("decant", "16Mi", "volumeMode: Block"),
                Annotations.SELECTED_NODE + ": " + Cluster.nodeA())
            .awaitFilled();
    Leaks.awaitNone(claim);
    var tenant =
        sandbox.user(
            "tenant",
            may(VolumeMove.GROUP, "volumemoves", "create"),
            may("", "persistentvolumeclaims", "list"));
    sandbox.create(
        "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: one}, spec: {hard: {persistentvolumeclaims: 1}}}");
    Await.asserted(
        () ->
            Move.createAs(
                tenant.client(),
                sandbox,
                "away",
                "claimName: ' Data', nodeName: " + Cluster.nodeB()));
    new Move(sandbox, "away").await("Succeeded");

    PersistentVolume retained = claim.awaitBound();
    setPolicy(retained, "Retain");
    Move reclass =
        Move.create(sandbox, "reclass", "claimName: data, storageClassName: decant-image");
    reclass.awaitReason("ErrExceededQuota");
    Cluster.admin().resourceQuotas().inNamespace(sandbox.namespace()).delete();
    try (var workload = sandbox.shell().mount(claim).start()) {
      reclass.await("WaitingForPod");
      workload.run("printf late | dd of=/mnt/data bs=1 seek=9000000 conv=fsync status=none");
    }
    reclass.await("Succeeded");

    assertThat(claim.get().getSpec().getStorageClassName()).isEqualTo("decant-image");
    assertThat(NodeAgent.of(claim.awaitBound()).node()).isEqualTo(Cluster.nodeB());
    assertThat(
            sandbox
                .shell()
                .mount(claim)
                .run(
                    Disk.checksumScript(claim)
                        + "; dd if=/mnt/data bs=1 skip=9000000 count=4 status=none"))
        .isEqualTo(disk.checksum() + "\nlate");
    new Dv(sandbox, "data").awaitCondition("Bound", "Bound");
    assertThat(server.requests()).as("it is not imported again").isLessThan(3);
    try (var http = new ControllerHttp()) {
      assertThat(
              http.json("/api/transfers?kind=move&namespace=" + sandbox.namespace(), tenant.token())
                  .path("items")
                  .valueStream()
                  .map(item -> item.path("name").asString() + " " + item.path("state").asString()))
          .containsExactly("volumemove:away Succeeded", "volumemove:reclass Succeeded");
    }
    reclass.awaitNoLeftovers(2);
    assertThat(NodeAgent.of(retained).folders(Meta.name(retained))).hasSize(1);
    assertThat(sandbox.volumes())
        .extracting(volume -> volume.getSpec().getPersistentVolumeReclaimPolicy())
        .containsOnly("Retain");
    sandbox.volumes().forEach(volume -> setPolicy(volume, "Delete"));
  }

  private static void setPolicy(PersistentVolume volume, String policy) {
    Cluster.admin()
        .persistentVolumes()
        .withName(Meta.name(volume))
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"spec\": {\"persistentVolumeReclaimPolicy\": \"%s\"}}".formatted(policy));
  }

  @Test
  void aMoveThatIsCancelledInItsLastCopyGivesTheVolumeBackAndKeptTheNameMeanwhile() {
    Claim claim = sandbox.claim("data").on(Cluster.nodeA()).create();
    String script = "cksum </mnt/data/disk.img";
    String expected =
        sandbox
            .shell()
            .mount(claim)
            .run("head -c 30000000 /dev/urandom >/mnt/data/disk.img; " + script);
    PersistentVolume volume = claim.awaitBound();
    String uid = Meta.uid(claim.get());
    Move move =
        Move.create(
            sandbox,
            "slow",
            "claimName: data, nodeName: " + Cluster.nodeB(),
            Annotations.RATE_LIMIT + ": 64Ki");
    Await.until(
        "bytes to flow",
        () -> String.valueOf(move.resource().require().status().progress()).endsWith("%"));

    assertThat(claim.phase()).isEqualTo("Lost");
    assertThatThrownBy(() -> sandbox.claim("data").create())
        .hasMessageContaining("is about to give this name");
    assertThatThrownBy(
            () -> Move.create(sandbox, "second", "claimName: data, storageClassName: decant"))
        .hasMessageContaining("slow is moving the claim");
    // The volume is retained for the move, so neither policy would mean what it says.
    for (String policy : List.of("Retain", "Delete")) {
      assertThatThrownBy(() -> setPolicy(volume, policy))
          .hasMessageContaining("slow holds this volume");
    }
    Pod early = sandbox.shell().mount(claim).submit(script);
    sandbox.awaitEvent(Meta.name(early), "FailedScheduling");

    move.resource().delete();
    Await.until("the pod", () -> Pods.ended(Cluster.admin().resource(early).get()));
    assertThat(Cluster.admin().pods().resource(early).getLog().strip()).isEqualTo(expected);
    move.awaitNoLeftovers(1);
    assertThat(Meta.uid(claim.get())).isEqualTo(uid);
    assertThat(claim.awaitBound().getSpec())
        .usingRecursiveComparison()
        .ignoringFields("claimRef")
        .isEqualTo(volume.getSpec());
  }

  @Test
  void badRequestsAreRefusedWithTheirCause() {
    sandbox.claim("data").create();
    Map.of(
            "claimName: absent, nodeName: " + Cluster.nodeB(),
            "There is no claim",
            "claimName: data, nodeName: nowhere",
            "There is no node nowhere",
            "claimName: data, storageClassName: gold",
            "There is no storage class",
            "claimName: data",
            "set nodeName, storageClassName or both",
            "nodeName: x",
            "There is no claim")
        .forEach(
            (spec, cause) ->
                assertThatThrownBy(() -> Move.create(sandbox, "bad", spec))
                    .hasMessageContaining(cause));
    assertThatThrownBy(
            () ->
                Move.create(
                    sandbox,
                    "bad",
                    "claimName: data, storageClassName: decant",
                    Annotations.RATE_LIMIT + ": fast"))
        .hasMessageContaining("such as 50Mi");
    assertThatThrownBy(() -> sandbox.claim("bad").annotate(Annotations.PAUSED, "yes").create())
        .hasMessageContaining("true or false");
    assertThatThrownBy(
            () ->
                sandbox.create(
                    "---\n{apiVersion: decant.io/v1beta1, kind: NodeDrain, metadata: {generateName: bad-}, spec: {nodeName: nowhere}}"))
        .hasMessageContaining("There is no node nowhere");
    var stranger = sandbox.user("stranger", may("", "persistentvolumeclaims", "create"));
    assertThatThrownBy(
            () ->
                Move.createAs(
                    stranger.client(), sandbox, "bad", "claimName: data, storageClassName: decant"))
        .hasMessageContaining("forbidden");
  }
}
