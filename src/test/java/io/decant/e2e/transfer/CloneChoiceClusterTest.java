package io.decant.e2e.transfer;

import static io.decant.e2e.storage.TestStorage.awaitingConsumer;
import static io.decant.e2e.storage.TestStorage.preferring;
import static io.decant.e2e.support.Populators.cloning;
import static io.decant.e2e.support.Transfers.follow;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.storage.TestStorage.Operation;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the planner waits for, refuses and falls back from. Its whole table is in PlannerTest. */
@OnCluster
class CloneChoiceClusterTest {
  private final Disk disk = new Disk(5);

  @Test
  void aCloneWaitsForItsSourceAndNamesWhatIsWrongWithIt(Sandbox sandbox) {
    TestStorage storage = TestStorage.in(sandbox);
    Claim early =
        cloning(storage.claim(sandbox, "early"), sandbox, "PersistentVolumeClaim", "source")
            .create();
    early.awaitEvent("CloneWithoutSource");
    Claim source = storage.claim(sandbox, "source").create();
    follow(early);

    Claim small = cloning(storage.claim(sandbox, "small").size("32Mi"), source).create();
    Claim classless = cloning(sandbox.claim("classless").storageClass(""), source).create();
    Claim misspelt = cloning(sandbox.claim("misspelt").storageClass("absent"), source).create();
    Claim unset =
        cloning(
                sandbox.claim("unset").edit(claim -> claim.getSpec().setStorageClassName(null)),
                source)
            .create();

    assertThat(small.awaitEvent("CloneValidationFailed").getMessage()).contains("32Mi", "64Mi");
    small.awaitEvent("ErrIncompatiblePVC");
    assertThat(classless.awaitEvent("ErrClaimNotValid").getMessage()).contains("storage class");
    assertThat(misspelt.awaitEvent("ErrClaimNotValid").getMessage()).contains("absent");
    unset.awaitAnnotation(Annotations.REASON, "NoStorageClass");
  }

  @Test
  void eachObstacleFallsBackToACopyAndIsNamed(Sandbox sandbox) {
    TestStorage plain =
        TestStorage.in(
            sandbox, storage -> storage.setProvisioner(TestStorage.DRIVER_WITHOUT_SNAPSHOTS));
    TestStorage rigid =
        TestStorage.in(
            sandbox,
            preferring("csi-clone")
                .andThen(
                    storage -> {
                      storage.setProvisioner(TestStorage.DRIVER_WITHOUT_SNAPSHOTS);
                      storage.setAllowVolumeExpansion(false);
                    }));
    Claim source = plain.claim(sandbox, "source").create();
    disk.writeTo(source);

    Map<String, Claim> byReason =
        Map.of(
            "NoVolumeSnapshotClass", cloning(plain.claim(sandbox, "a"), source).create(),
            "IncompatibleVolumeModes", cloning(rigid.claim(sandbox, "b").block(), source).create(),
            "NoVolumeExpansion", cloning(rigid.claim(sandbox, "c").size("100Mi"), source).create(),
            "IncompatibleProvisioners",
                cloning(sandbox.claim("d").on(Cluster.nodeA()), source).create());

    byReason.forEach(
        (reason, claim) -> {
          assertThat(claim.awaitEvent(reason).getMessage())
              .isEqualTo(claim.annotation(Annotations.CLONE_FALLBACK_REASON));
          assertThat(follow(claim).annotation(Annotations.CLONE_TYPE)).isEqualTo("copy");
        });
    disk.assertIn(byReason.values().toArray(Claim[]::new));
  }

  @Test
  void localVolumesAreClonedByTheirProvisionerAndCopiedToAnotherNode(Sandbox sandbox) {
    Claim source = sandbox.claim("source").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Claim near =
        cloning(sandbox.claim("near").size("80Mi"), source)
            .annotate(Annotations.BIND_IMMEDIATELY, "true")
            .create();
    Claim far = cloning(sandbox.claim("far"), source).create();

    disk.assertIn(sandbox.shell().on(Cluster.nodeB()), far);
    disk.assertIn(sandbox.shell().on(Cluster.nodeA()), follow(near));
    assertThat(near.annotation(Annotations.CLONE_TYPE)).isEqualTo("csi-clone");
    assertThat(Claims.capacityBytes(near.get())).isEqualTo(80 << 20);
    far.awaitEvent("IncompatibleTopology");
    Leaks.awaitNone(near, far);
  }

  @Test
  void aNodeLocalSnapshotIsCopiedToItsConsumersNode(Sandbox sandbox) {
    TestStorage storage = TestStorage.in(sandbox, awaitingConsumer());
    Claim source = storage.claim(sandbox, "source").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Snapshot.take(source, "frozen");

    Claim far =
        cloning(storage.claim(sandbox, "far"), sandbox, "VolumeSnapshot", "frozen").create();

    disk.assertIn(sandbox.shell().on(Cluster.nodeB()), far);
    Leaks.awaitNone(far);
  }

  @Test
  void aPreparingPodThatFailsIsReported(Sandbox sandbox) {
    TestStorage storage =
        TestStorage.in(sandbox, preferring("csi-clone").andThen(awaitingConsumer()));
    Claim source = storage.claim(sandbox, "source").on(Cluster.nodeA()).create();
    storage.hold(Operation.RESIZE);
    Claim claim =
        cloning(storage.claim(sandbox, "clone").size("80Mi").on(Cluster.nodeA()), source)
            .annotate("linkerd.io/inject", "enabled")
            .create();
    claim.awaitAnnotation(Annotations.PHASE, "PrepClaim");
    String temporary = "tmp-pvc-" + Meta.uid(claim.get());

    // The volume cannot be mounted, and then the pod is marked as an eviction would mark it.
    TestStorage.lose(new Claim(sandbox, temporary, false).awaitBound());
    storage.allow(Operation.RESIZE);
    assertThat(claim.awaitEvent("WorkerNotStarted").getMessage())
        .contains("prep-", "does not exist");
    Pod prep = sandbox.pods().getFirst();
    assertThat(Meta.annotations(prep)).containsEntry("linkerd.io/inject", "enabled");
    Cluster.admin()
        .resource(prep)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"status\": {\"phase\": \"Failed\", \"message\": \"The node was low on memory.\"}}");

    claim.awaitAnnotation(Annotations.REASON, "WorkerStopped");
    assertThat(claim.annotation(Annotations.CLONE_ERROR))
        .contains(Meta.name(prep), "low on memory");
    assertThat(claim.phase()).isEqualTo("Pending");
  }

  @Test
  void aFailingStorageSystemShowsInTheStatusAndTheChoiceHolds(Sandbox sandbox) {
    TestStorage storage = TestStorage.in(sandbox);
    Claim source = storage.claim(sandbox, "source").create();
    disk.writeTo(source);
    List<Operation> operations = List.of(Operation.SNAPSHOT, Operation.RESTORE, Operation.RESIZE);
    operations.forEach(storage::fail);
    Claim claim = cloning(storage.claim(sandbox, "clone").size("100Mi"), source).create();
    claim.awaitAnnotation(Annotations.CLONE_TYPE, "snapshot");

    var profile = Cluster.admin().resources(StorageProfile.class).withName(storage.name());
    profile.patch(
        PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"cloneStrategy\": \"copy\"}}");
    Await.until(
        "the profile to prefer a copy",
        () -> "copy".equals(profile.require().getStatus().cloneStrategy()));

    Iterator<String> reasons =
        List.of("SnapshotFailed", "ProvisioningFailed", "ResizeStuck").iterator();
    for (Operation operation : operations) {
      claim.awaitAnnotation(Annotations.REASON, reasons.next());
      assertThat(claim.annotation(Annotations.CLONE_ERROR)).contains(TestStorage.FAULT);
      storage.allow(operation);
    }
    disk.assertIn(follow(claim));
    assertThat(claim.annotation(Annotations.CLONE_TYPE)).isEqualTo("snapshot");
  }
}
