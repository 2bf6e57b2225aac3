package io.decant.e2e.transfer;

import static io.decant.e2e.storage.TestStorage.preferring;
import static io.decant.e2e.support.Populators.cloning;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.storage.TestStorage.Operation;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Deleting a claim, or its namespace, in any phase leaves nothing, though its class retains
 * volumes.
 */
@OnCluster
class CleanupClusterTest {
  @ParameterizedTest(name = "{2}")
  @CsvSource({
    "snapshot, SNAPSHOT, Snapshot",
    "snapshot, RESTORE, SnapshotClone",
    "csi-clone, CLONE, CSIClone",
    "csi-clone, RESIZE, PrepClaim",
    "copy, PROVISION, HostClone"
  })
  void whileTheStorageSystemWorks(
      String strategy,
      Operation held,
      String phase,
      Sandbox golden,
      Sandbox tenant,
      Sandbox doomed) {
    TestStorage storage =
        TestStorage.in(golden, preferring(strategy).andThen(CleanupClusterTest::retain));
    Claim source = storage.claim(golden, "source").create();
    source.awaitBound();
    storage.hold(held);
    List<Claim> claims =
        Stream.of(tenant, doomed)
            .map(sandbox -> cloning(storage.claim(sandbox, "clone").size("100Mi"), source).create())
            .toList();
    List<String> uids =
        claims.stream()
            .map(claim -> Meta.uid(claim.awaitAnnotation(Annotations.PHASE, phase).get()))
            .toList();
    uids.forEach(uid -> assertThat(Leaks.of(uid)).isNotEmpty());

    claims.getFirst().resource().delete();
    doomed.close();
    // The storage system may deliver just as the temporaries go.
    storage.allow(held);

    claims.forEach(claim -> Await.until("the claim to go", () -> claim.get() == null));
    uids.forEach(Leaks::awaitNone);
    assertThat(source.phase()).isEqualTo("Bound");
  }

  @Test
  void whileAWorkerRuns(Sandbox sandbox, FileServer server) {
    TestStorage storage = TestStorage.in(sandbox, CleanupClusterTest::retain);
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", new Disk(6).halting(new CountDownLatch(1))))
                + Dv.storage(storage.name(), "16Mi"));
    Claim claim = volume.awaitPhase("ImportInProgress").claim();
    String uid = Meta.uid(claim.get());
    assertThat(Leaks.of(uid)).as("a pod, a claim and its volume").hasSize(3);

    volume.resource().delete();

    Await.until("the claim to go", () -> claim.get() == null);
    Leaks.awaitNone(uid);
  }

  @Test
  void whileTwoPodsCopy(Sandbox golden, Sandbox tenant) {
    Claim source = golden.claim("source").on(Cluster.nodeA()).create();
    TestStorage storage =
        TestStorage.in(golden, TestStorage.awaitingConsumer().andThen(CleanupClusterTest::retain));
    Claim claim = cloning(storage.claim(tenant, "clone").on(Cluster.nodeB()), source).create();
    String uid = Meta.uid(claim.get());
    Await.until("both pods", () -> golden.pods().size() == 2);

    claim.delete();

    Leaks.awaitNone(uid);
  }

  private static void retain(StorageClass storage) {
    storage.setReclaimPolicy("Retain");
  }
}
