package io.decant.e2e.transfer;

import static io.decant.e2e.storage.TestStorage.awaitingConsumer;
import static io.decant.e2e.storage.TestStorage.preferring;
import static io.decant.e2e.support.Populators.cloning;
import static io.decant.e2e.support.Transfers.follow;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.e2e.storage.DriverClass;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.decant.e2e.support.Snapshot;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;

/** The five plans, across namespaces. They run on Decant's own driver, or on another. */
@OnCluster
class ClonePlansClusterTest {
  private final Disk disk = new Disk(4);
  private final Sandbox golden;
  private final Sandbox tenant;

  ClonePlansClusterTest(Sandbox golden, Sandbox tenant) {
    this.golden = golden;
    this.tenant = tenant;
  }

  @Test
  void fromAClaim() {
    DriverClass snapshots =
        DriverClass.in(
            golden, preferring("snapshot").andThen(storage -> storage.setReclaimPolicy("Retain")));
    Claim source = source(snapshots);
    try (var pods = new History<>(golden, Pod.class)) {
      Claim copied =
          cloning(DriverClass.in(golden, preferring("copy")).claim(tenant, "copied"), source)
              .create();
      Claim restored = cloning(snapshots.claim(tenant, "restored"), source).create();
      Claim cloned =
          cloning(DriverClass.in(golden, preferring("csi-clone")).claim(tenant, "cloned"), source)
              .create();

      assertPlan(copied, "copy", "CloneInProgress", "RebindInProgress");
      assertPlan(
          restored,
          "snapshot",
          "VolumeSnapshotClassSelected",
          "SnapshotForSmartCloneInProgress",
          "CloneFromSnapshotSourceInProgress",
          "RebindInProgress");
      assertPlan(cloned, "csi-clone", "CSICloneInProgress", "RebindInProgress");
      assertThat(pods.temporaries())
          .as("only the copy needs a pod")
          .map(Meta::name)
          .containsExactly("clone-target-pod-" + Meta.uid(copied.get()));
      assertThat(restored.awaitBound().getSpec().getPersistentVolumeReclaimPolicy())
          .isEqualTo("Retain");
      disk.assertIn(copied, restored, cloned);
    }
  }

  @Test
  void fromASnapshot() {
    DriverClass storage = DriverClass.in(golden);
    Claim source = source(storage);
    Snapshot snapshot = Snapshot.take(source, "frozen");
    new Disk(40).writeTo(source);

    Claim restored =
        cloning(storage.claim(tenant, "restored"), golden, "VolumeSnapshot", "frozen").create();
    Claim copied =
        cloning(tenant.claim("copied").on(Cluster.nodeB()), golden, "VolumeSnapshot", "frozen")
            .create();

    assertPlan(restored, "snapshot", "CloneFromSnapshotSourceInProgress", "RebindInProgress");
    assertPlan(
        copied,
        "copy",
        "NoProvisionerMatch",
        "CloneFromSnapshotSourceInProgress",
        "CloneInProgress",
        "RebindInProgress");
    disk.assertIn(restored);
    disk.assertIn(tenant.shell().on(Cluster.nodeB()), copied);
    assertThat(snapshot.resource().require().ready()).as("the user's snapshot stays").isTrue();
  }

  /** On the test backend, because Decant's driver needs no pod to finish a resize. */
  @Test
  void aLargerTargetIsGrownByARestrictedPodOnItsConsumersNode() {
    TestStorage storage =
        TestStorage.in(golden, preferring("csi-clone").andThen(awaitingConsumer()));
    Claim files = storage.claim(golden, "files").on(Cluster.nodeA()).create();
    Claim device = storage.claim(golden, "device").block().on(Cluster.nodeA()).create();
    disk.writeTo(files, device);
    try (var pods = new History<>(golden, Pod.class)) {
      Claim[] larger = {
        cloning(storage.claim(tenant, "files").size("128Mi"), files).create(),
        cloning(storage.claim(tenant, "device").block().size("128Mi"), device).create()
      };
      larger[0].awaitAnnotation(Annotations.REASON, "WaitForFirstConsumer");

      disk.assertIn(tenant.shell().on(Cluster.nodeA()), larger);

      for (Claim claim : larger) {
        assertPlan(claim, "csi-clone", "PrepClaimInProgress");
        assertThat(Claims.capacityBytes(claim.get())).isEqualTo(128 << 20);
      }
      assertThat(pods.temporaries())
          .isNotEmpty()
          .allSatisfy(
              pod -> {
                assertThat(Meta.name(pod)).startsWith("prep-");
                assertThat(Meta.labels(pod))
                    .containsEntry("cdi.kubevirt.io", "cdi-populator-prep")
                    .containsAllEntriesOf(Labels.COMMON);
                assertThat(pod.getSpec().getNodeName()).isEqualTo(Cluster.nodeA());
                assertThat(pod.getSpec().getSecurityContext().getFsGroup()).isNull();
              });
    }
  }

  @Test
  void aSourceInUseIsClonedThroughASnapshotOnRequest() {
    DriverClass storage = DriverClass.in(golden, preferring("csi-clone"));
    Claim source = source(storage);
    try (Shell.Session writer = golden.shell().mount(source).start()) {
      Claim patient = cloning(storage.claim(tenant, "patient"), source).create();
      Claim eager =
          cloning(storage.claim(tenant, "eager"), source)
              .annotate(Annotations.CLONE_IN_USE, "true")
              .create();

      assertPlan(eager, "snapshot", "SnapshotForSmartCloneInProgress");
      disk.assertIn(eager);
      assertThat(patient.awaitEvent("CloneSourceInUse").getMessage()).contains(writer.name());
      assertThat(patient.phase()).isEqualTo("Pending");
    }
  }

  private Claim source(DriverClass storage) {
    Claim source = storage.claim(golden, "source").create();
    disk.writeTo(source);
    return source;
  }

  private void assertPlan(Claim claim, String strategy, String... reasons) {
    follow(claim);
    assertThat(Meta.annotations(claim.get()))
        .containsEntry(Annotations.CLONE_TYPE, strategy)
        .containsEntry(Annotations.CLONE_PHASE, "Succeeded");
    claim.awaitEvent("CloneSucceeded");
    assertThat(tenant.events())
        .filteredOn(event -> event.getInvolvedObject().getName().equals(claim.name()))
        .map(event -> event.getReason())
        .contains(reasons);
    Leaks.awaitNone(claim);
  }
}
