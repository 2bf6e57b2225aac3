package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import io.decant.local.snapshot.SnapshotHandle;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Snapshots of the volumes of Decant's CSI driver, and their restoring. */
@OnCluster
class SnapshotClusterTest {
  /** Counts in the first and then the last block of each, so the first is never behind. */
  private static final String COUNT =
      """
      (n=0; while [ ! -e /tmp/stop ]; do n=$((n + 1))
        for disk in /mnt/device /mnt/files/counter; do for at in 2000 9000; do
          echo $n | dd of=$disk bs=4k seek=$at conv=sync,notrunc,fsync status=none
        done; done; echo $n >/tmp/count; sleep 0.02
      done) >/dev/null 2>&1 &
      until [ -s /tmp/count ]; do sleep 0.1; done
      """;

  private static final String TREE =
      "cd /mnt/$1; find . -mindepth 1 ! -name lost+found -exec stat -c '%n %u %a' {} + | sort; cksum <secret/data";

  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  private final Disk disk = new Disk(17);
  private final Sandbox sandbox;

  SnapshotClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void aSnapshotUnderAWriterHoldsOneStateAndOutlivesItsSource() {
    Claim files = claim("files").create();
    Claim device = claim("device").block().create();
    disk.writeTo(files, device);
    Snapshot ofFiles;
    Snapshot ofDevice;
    try (var writer = sandbox.shell().mount(files, device).start()) {
      writer.run(COUNT + "echo never synced >/mnt/files/note");
      ofFiles = Snapshot.take(files, "files");
      ofDevice = Snapshot.take(device, "device");
      writer.run(
          "touch /tmp/stop; for disk in /mnt/device /mnt/files/disk.img; do dd if=/dev/urandom of=$disk bs=1M count=4 conv=fsync,notrunc; done");
    }
    PersistentVolume original = files.awaitBound();
    files.delete();
    device.delete();
    Volumes.awaitDeleted(original);

    Claim larger = claim("files").size("200Mi").restoring(ofFiles).create();
    Claim same = claim("device").block().restoring(ofDevice).create();

    try (var reader = sandbox.shell().on(Volumes.node(original)).mount(larger, same).start()) {
      for (Claim claim : List.of(larger, same)) {
        assertThat(reader.run(Disk.checksumScript(claim))).isEqualTo(disk.checksum());
      }
      for (String counter : List.of("/mnt/device", "/mnt/files/counter")) {
        String read = "dd if=$1 bs=4k skip=$2 count=1 status=none | tr -d '\\0'";
        long last = Long.parseLong(reader.run(read, counter, "9000"));
        assertThat(Long.parseLong(reader.run(read, counter, "2000"))).isBetween(last, last + 1);
      }
      assertThat(reader.run("fallocate -l 150M /mnt/files/more; cat /mnt/files/note"))
          .isEqualTo("never synced");
    }
    NodeAgent agent = NodeAgent.of(original);
    assertThat(NodeAgent.of(same.awaitBound())).isEqualTo(agent);
    String storage = storageOf(ofDevice);
    assertThat(agent.run("filefrag -v $(find /var/lib/decant/reflink -name $1)/image", storage))
        .contains("shared");
    ofDevice.delete();
    assertThat(agent.folders(storage)).isEmpty();
  }

  @Test
  void aSourceOnAnotherNodeIsCopiedWithItsOwners() {
    sandbox.enforce("baseline");
    Claim source = claim("source").on(Cluster.nodeA()).create();
    Claim directory = sandbox.claim("directory").on(Cluster.nodeA()).create();
    String expected =
        sandbox
            .shell()
            .asRoot()
            .mount(source, directory)
            .run(
                "cd /mnt/source; mkdir -m 700 secret; head -c 3M /dev/urandom >secret/data; chown -R 999 secret;"
                    + " cp -a secret ../directory; set source; "
                    + TREE);
    Snapshot snapshot = Snapshot.take(source, "before");
    source.delete();

    Claim restored = claim("restored").restoring(snapshot).create();
    Claim cloned = sandbox.claim("cloned").cloneOf(directory).create();

    try (var reader =
        sandbox.shell().asRoot().on(Cluster.nodeB()).mount(restored, cloned).start()) {
      assertThat(reader.run(TREE, "restored")).isEqualTo(expected).contains("./secret 999 700");
      assertThat(reader.run(TREE, "cloned")).isEqualTo(expected);
    }
    Leaks.awaitNone(restored, cloned);
  }

  @Test
  void aRestrictedNamespaceIsToldHowToCopyWithoutOwners() {
    Claim source = claim("source").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Claim clone = claim("clone").on(Cluster.nodeB()).cloneOf(source).create();

    assertThat(clone.awaitEvent("CopyingAcrossNodes").getMessage())
        .contains(Annotations.PRESERVE_OWNERSHIP);
    clone.await("the refusal", _ -> clone.annotation(Annotations.MESSAGE).contains("PodSecurity"));
    // The tenant removes Decant's mark too, which only starts the copy again.
    clone.annotateAs(
        Cluster.admin(),
        Annotations.PRESERVE_OWNERSHIP,
        "false",
        "decant.io/copiedAcrossNodes",
        null);

    disk.assertIn(clone);
    assertThat(Volumes.node(clone.awaitBound())).isEqualTo(Cluster.nodeB());
    Leaks.awaitNone(clone);
  }

  @Test
  void aRetainedSnapshotServesOnlyWhomAnAdministratorGivesIt(Sandbox other) {
    Claim source = claim("source").block().create();
    disk.writeTo(source);
    Snapshot first = Snapshot.take(source, "first");
    var content = first.content();
    String handle = content.require().status().snapshotHandle();
    String storage = storageOf(first);

    Claim asFiles = claim("files").on(Cluster.nodeA()).restoring(first).create();
    Claim smaller =
        claim("small").block().size("8Mi").on(Cluster.nodeA()).restoring(first).create();
    Snapshot forged = adopt(other, "forged", Meta.name(content.require()));
    String status =
        "{\"status\": {\"readyToUse\": true, \"boundVolumeSnapshotContentName\": \"%s\"}}"
            .formatted(Meta.name(content.require()));
    forged.resource().subresource("status").patch(MERGE, status);
    Claim stolen =
        other
            .claim("stolen")
            .storageClass("decant")
            .block()
            .on(Cluster.nodeA())
            .restoring(forged)
            .create();
    assertThat(asFiles.awaitEvent("ProvisioningFailed").getMessage()).contains("volume mode");
    assertThat(smaller.awaitEvent("ProvisioningFailed").getMessage()).contains("8Mi", "64Mi");
    assertThat(stolen.awaitEvent("CloneWithoutSource").getMessage()).contains("not ready");
    asFiles.delete();
    smaller.delete();

    content.patch(MERGE, "{\"spec\": {\"deletionPolicy\": \"Retain\"}}");
    first.delete();
    content.delete();
    Await.until("the content to go", () -> content.get() == null);
    other.create(
        """
        apiVersion: snapshot.storage.k8s.io/v1
        kind: VolumeSnapshotContent
        metadata: {name: %s}
        spec:
          driver: local.csi.decant.io
          deletionPolicy: Delete
          source: {snapshotHandle: %s}
          volumeSnapshotRef: {namespace: %1$s, name: given}
        """
            .formatted(other.namespace(), handle));
    Snapshot given = adopt(other, "given", other.namespace()).awaitReady();

    disk.assertIn(other.claim("restored").storageClass("decant").block().restoring(given).create());
    assertThat(stolen.phase()).isEqualTo("Pending");
    NodeAgent agent = NodeAgent.of(source.awaitBound());
    assertThat(agent.folders(storage)).hasSize(1);
    given.delete();
    assertThat(agent.folders(storage)).isEmpty();
  }

  private Claim.Builder claim(String name) {
    return sandbox.claim(name).storageClass("decant");
  }

  private static Snapshot adopt(Sandbox sandbox, String name, String content) {
    sandbox.create(
        """
        apiVersion: snapshot.storage.k8s.io/v1
        kind: VolumeSnapshot
        metadata: {name: %s}
        spec: {source: {volumeSnapshotContentName: %s}}
        """
            .formatted(name, content));
    return new Snapshot(sandbox, name);
  }

  private static String storageOf(Snapshot snapshot) {
    return SnapshotHandle.of(snapshot.content().require()).orElseThrow().name();
  }
}
