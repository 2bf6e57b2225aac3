package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.follow;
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
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Decant hands over and deletes only the storage that it had made, and only while it is sound. */
@OnCluster
class TemporaryVolumesClusterTest {
  /** What the kernel does to a filesystem whose journal cannot be written. */
  private static final String ABORT =
      "unshare -m /bin/sh -ec 'mount -n -t ext4 $0 /tmp; mount -n -o remount,abort /tmp' /run/decant/$1";

  /** No kernel mounts a filesystem with these features, and no fsck repairs it. */
  private static final String RUIN =
      "; printf '\\377' | dd of=/var/lib/decant/default/volumes/$1/image bs=1 seek=1123 conv=notrunc,fsync";

  private final Disk disk = new Disk(41);

  @ParameterizedTest
  @ValueSource(strings = {"csi-clone", "snapshot"})
  void aRecycledVolumeIsNeverTakenForAClone(String strategy, Sandbox sandbox) {
    TestStorage storage = TestStorage.in(sandbox, TestStorage.preferring(strategy));
    Claim source = storage.claim(sandbox, "source").create();
    Claim earlier = storage.claim(sandbox, "earlier").create();
    Disk stranger = new Disk(42);
    disk.writeTo(source);
    stranger.writeTo(earlier);
    var recycled = Cluster.admin().resource(earlier.awaitBound());
    patch(recycled, "'persistentVolumeReclaimPolicy': 'Retain'");
    earlier.delete();
    patch(recycled, "'claimRef': null");
    Await.until("the volume", () -> recycled.require().getStatus().getPhase().equals("Available"));
    patch(recycled, "'persistentVolumeReclaimPolicy': 'Delete'");

    Claim clone =
        follow(Populators.cloning(storage.claim(sandbox, "clone").size("100Mi"), source).create());

    disk.assertIn(clone);
    Leaks.awaitNone(clone);
    Await.until("the volume to be free", () -> recycled.require().getSpec().getClaimRef() == null);
    stranger.assertIn(
        storage
            .claim(sandbox, "later")
            .edit(claim -> claim.getSpec().setVolumeName(Meta.name(recycled.require())))
            .create());
  }

  @Test
  void anOrdinaryClaimWithATemporarysNameIsRetained(Sandbox sandbox) {
    TestStorage storage =
        TestStorage.in(sandbox, retaining -> retaining.setReclaimPolicy("Retain"));
    Claim claim = storage.claim(sandbox, "prime-" + UUID.randomUUID()).create();
    var volume = Cluster.admin().resource(claim.awaitBound());
    String snapshot = "tmp-snapshot-" + UUID.randomUUID();
    var content = Snapshot.take(claim, snapshot).content();

    claim.delete();

    Await.throughout(
        Duration.ofSeconds(4),
        () -> {
          assertThat(volume.get())
              .extracting(kept -> kept.getSpec().getPersistentVolumeReclaimPolicy())
              .isEqualTo("Retain");
          assertThat(content.require().getSpec().deletionPolicy()).isEqualTo("Retain");
        });
    patch(volume, "'persistentVolumeReclaimPolicy': 'Delete'");
  }

  @ParameterizedTest(name = "mountable {0}")
  @ValueSource(booleans = {true, false})
  void aDamagedTemporaryIsMadeAnew(boolean mountable, Sandbox sandbox, FileServer server) {
    var rest = new CountDownLatch(1);
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", disk.halting(rest)))
                + Dv.storage("decant-image", "16Mi", "volumeMode: Filesystem"),
            Dv.NOW);
    Claim claim = volume.claim();
    claim.await("progress", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
    PersistentVolume damaged =
        new Claim(sandbox, claim.annotation(Annotations.PRIME_CLAIM), false).awaitBound();

    NodeAgent.of(damaged).run(ABORT + (mountable ? "" : RUIN), Meta.name(damaged));
    if (!mountable) {
      sandbox.pods().forEach(worker -> Cluster.admin().resource(worker).delete());
      claim.awaitEvent("WorkerNotStarted");
    }
    rest.countDown();

    claim.awaitEvent("VolumeDamaged");
    disk.assertIn(volume.awaitFilled());
    assertThat(Meta.name(claim.awaitBound())).isNotEqualTo(Meta.name(damaged));
    Leaks.awaitNone(claim);
  }

  private static void patch(Resource<PersistentVolume> volume, String spec) {
    volume.patch(
        PatchContext.of(PatchType.JSON_MERGE), ("{'spec': {" + spec + "}}").replace('\'', '"'));
  }
}
