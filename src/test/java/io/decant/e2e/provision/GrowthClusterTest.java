package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Claims;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Growing an ext4 image when the agent dies, and when a pod wants the volume meanwhile. */
@OnCluster
@Isolated
class GrowthClusterTest {
  /** In this container only, resize2fs dies after its first writes, and its caller waits on. */
  private static final String INTERRUPT_RESIZE =
      """
      cd /var/lib/decant/xfs/volumes/$1; cp /usr/sbin/resize2fs .
      cat >interrupted <<'END'
      #!/bin/sh
      cd /var/lib/decant/xfs/volumes/NAME
      nice -n 19 ./resize2fs "$@" &
      while mapfile -t io </proc/$!/io && [ "${io[3]#* }" -lt 40 ]; do :; done
      kill -9 $!; touch halted; sleep 600
      END
      sed -i s/NAME/$1/ interrupted; chmod +x interrupted; mount -n --bind interrupted /usr/sbin/resize2fs
      """;

  private static final String FILL = "head -c 40M /dev/urandom | tee /mnt/data/file | cksum";
  private static final String READ = "cksum </mnt/data/file";

  private final Sandbox sandbox;

  GrowthClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void killingTheAgentInsideResize2fsLosesNothing() {
    var agent = new NodeAgent(Cluster.nodeA());
    String storageClass = sandbox.localClass(Map.of("pool", "xfs", "plugin", "image"), _ -> {});
    Claim claim = sandbox.claim("data").storageClass(storageClass).on(agent.node()).create();
    String written = sandbox.shell().mount(claim).run(FILL);
    String name = Volumes.nameFor(claim);
    try {
      agent.run(INTERRUPT_RESIZE, name);
      Volumes.resize(claim, "20Gi");
      Await.until(
          "resize2fs to die",
          () -> agent.run("ls /var/lib/decant/xfs/volumes/$1", name).contains("halted"));
    } finally {
      agent.kill();
    }

    // This pod and the next agent race for the volume.
    assertThat(sandbox.shell().mount(claim).run("echo later >/mnt/data/later; " + READ))
        .isEqualTo(written);
    claim.await("its new size", now -> Claims.capacityBytes(now) == 20L << 30);

    // The filesystem is a little larger than its claim, and df rounds up.
    assertThat(
            sandbox
                .shell()
                .mount(claim)
                .run(READ + "; cat /mnt/data/later; df -BG --output=size /mnt/data | tail -1")
                .lines()
                .map(String::strip))
        .containsExactly(written, "later", "21G");
  }

  @Test
  void aMountedExt4GrowsOrSaysWhyItWaits() {
    var agent = new NodeAgent(Cluster.nodeB());
    Claim claim = sandbox.claim("data").storageClass("decant-image").on(agent.node()).create();
    String mayGrowMounted = "echo $(( 0x$(awk '/CapEff/ { print $2 }' /proc/1/status) >> 24 & 1 ))";
    String written;
    try (var shell = sandbox.shell().mount(claim).start()) {
      if (agent.run(mayGrowMounted).equals("1")) {
        Volumes.expand(claim, "200Mi");
      } else {
        Volumes.resize(claim, "200Mi");
        assertThat(claim.awaitEvent("VolumeResizeFailed").getMessage())
            .contains("CAP_SYS_RESOURCE", "once no pod uses it");
      }
      written = shell.run(FILL);
    }
    claim.await("its new size", now -> Claims.capacityBytes(now) == 200 << 20);

    assertThat(sandbox.shell().mount(claim).run("fallocate -l 100M /mnt/data/more; " + READ))
        .isEqualTo(written);
  }
}
