package io.decant.e2e.provision;

import static io.decant.api.Sizes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a pod gets from each plugin. */
@OnCluster
class PluginsClusterTest {
  private final Sandbox sandbox;

  PluginsClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void aDirectoryFollowsItsConsumerKeepsItsDataAndGoesWithItsClaim() {
    Claim claim = sandbox.claim("data").create();
    sandbox.shell().on(Cluster.nodeB()).mount(claim).run("umask 022; echo kept >/mnt/data/file");

    PersistentVolume volume = claim.awaitBound();
    String name = Meta.name(volume);
    assertThat(name).isEqualTo(Volumes.nameFor(claim));
    assertThat(Volumes.node(volume)).isEqualTo(Cluster.nodeB());
    assertThat(NodeAgent.of(volume).run("cat /var/lib/decant/default/volumes/$1/volume.json", name))
        .contains(
            "\"kubernetes.io/created-for/pvc/namespace\":\"" + sandbox.namespace() + "\"",
            "\"kubernetes.io/created-for/pvc/name\":\"data\"",
            "\"kubernetes.io/created-for/pv/name\":\"" + name + "\"");
    String seenByAnotherGroup =
        sandbox
            .shell()
            .mountReadOnly(claim)
            .edit(pod -> pod.getSpec().getSecurityContext().setFsGroup(2000L))
            .run("cat /mnt/data/file; stat -c '%g %a' /mnt/data/file");
    assertThat(seenByAnotherGroup.lines()).containsExactly("kept", "107 644");

    Volumes.expand(claim, "96Mi");
    claim.delete();
    Volumes.awaitDeleted(volume);
  }

  @Test
  void anImageEnforcesItsSizeUntilItIsExpanded() {
    Claim claim = sandbox.claim("data").storageClass("decant-image").size("128Mi").create();
    String write = "dd if=/dev/zero of=/mnt/data/big bs=1M count=256 conv=fsync 2>&1";

    assertThat(sandbox.shell().mount(claim).run("echo kept >/mnt/data/file; ! " + write))
        .contains("No space left on device");
    Volumes.expand(claim, "320Mi");

    assertThat(sandbox.shell().mount(claim).run(write + "; cat /mnt/data/file"))
        .contains("256+0 records out")
        .endsWith("kept");
  }

  @Test
  void volumesExpandUnderARunningPod() {
    String xfs = sandbox.localClass(Map.of(" Plugin ", " IMAGE ", "fstype", "XFS"), _ -> {});
    Claim files = sandbox.claim("files").storageClass(xfs).size("300Mi").create();
    Claim device = sandbox.claim("device").block().create();
    try (var shell = sandbox.shell().mount(files, device).start()) {
      String sizes =
          "blockdev --getsize64 /mnt/device; echo $(( $(stat -f -c '%b * %S' /mnt/files) ))";
      shell.run("echo kept | dd of=/mnt/device conv=fsync");
      List<Long> before = shell.run(sizes).lines().map(Long::valueOf).toList();

      Volumes.expand(files, "600Mi");
      Volumes.expand(device, "100Mi");

      assertThat(before.getFirst()).isEqualTo(64 * MIB);
      // An image has a 32nd more than its claim, for the filesystem's tables.
      assertThat(shell.run(sizes).lines().map(Long::valueOf))
          .containsExactly(100 * MIB, before.getLast() + 309 * MIB);
      assertThat(shell.run("head -c4 /mnt/device")).isEqualTo("kept");
    }
  }

  @Test
  void aNewDeviceNeverShowsAnOldOnesBytes() {
    Claim old = sandbox.claim("device").block().size("8Mi").on(Cluster.nodeA()).create();
    sandbox.shell().mount(old).run("dd if=/dev/urandom of=/mnt/device bs=1M count=8 conv=fsync");
    PersistentVolume volume = old.awaitBound();
    old.delete();
    Volumes.awaitDeleted(volume);
    NodeAgent.of(volume).run("[ ! -L /run/decant/$1 ]", Meta.name(volume));
    Await.until(
        "its loop device to be detached",
        () -> !NodeAgent.of(volume).run("losetup --list").contains(Meta.name(volume)));

    Claim fresh = sandbox.claim("device").block().size("8Mi").on(Cluster.nodeA()).create();

    assertThat(
            sandbox
                .shell()
                .mount(fresh)
                .run("wc -c </mnt/device; tr -d '\\0' </mnt/device | wc -c")
                .lines())
        .containsExactly(Long.toString(8 * MIB), "0");
  }
}
