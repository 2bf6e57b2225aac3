package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What the kubelet and the scheduler get from Decant's CSI driver. */
@OnCluster
class CsiDriverClusterTest {
  private final Sandbox sandbox;

  CsiDriverClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void volumesAreLimitedMeasuredAndGrownUnderTheirPod() {
    // Growing a mounted ext4 needs a capability that not every test machine grants.
    String xfs =
        sandbox.csiClass(Map.of("pool", "reflink", "csi.storage.k8s.io/fstype", "xfs"), _ -> {});
    Claim small = sandbox.claim("small").storageClass("decant").size("32Mi").create();
    Claim files = sandbox.claim("files").storageClass(xfs).size("300Mi").create();
    Claim device = sandbox.claim("device").storageClass("decant-direct").block().create();
    try (var pod = sandbox.shell().mount(small, files, device).start()) {
      assertThat(pod.run("head -c 32M /dev/zero >/mnt/small/fits; stat -c %g /mnt/small"))
          .isEqualTo("107");
      assertThat(pod.run("head -c 32M /dev/zero 2>&1 >/mnt/small/more || true"))
          .contains("No space");
      String written = pod.run("head -c 4M /dev/urandom | tee /mnt/device /mnt/files/data | cksum");

      Volumes.expand(files, "900Mi");
      Volumes.expand(device, "128Mi");

      assertThat(
              pod.run(
                      "fallocate -l 880M /mnt/files/more; blockdev --getsize64 /mnt/device;"
                          + " cksum </mnt/files/data; head -c 4M /mnt/device | cksum")
                  .lines())
          .containsExactly(String.valueOf(128 << 20), written, written);
      String node = pod.pod().getSpec().getNodeName();
      Await.until("the usage", Duration.ofSeconds(3), () -> metric(node, "used", small) > 32 << 20);
      assertThat(metric(node, "capacity", small)).isLessThan(48 << 20);
      assertThat(metric(node, "capacity", device)).isGreaterThanOrEqualTo(64 << 20);
    }
    assertThat(sandbox.events()).noneMatch(event -> event.getReason().contains("Failed"));
  }

  @Test
  void theSchedulerPicksTheNodeWithRoom() {
    String pool = sandbox.namespace();
    var agent = new NodeAgent(Cluster.nodeB());
    agent.run("mkdir /var/lib/decant/$1", pool);
    // Any command makes the agent report its pools.
    sandbox.claim("other").on(agent.node()).create().awaitBound();
    String storageClass = sandbox.csiClass(Map.of("pool", pool), _ -> {});
    Claim fits = sandbox.claim("fits").storageClass(storageClass).create();
    Claim huge = sandbox.claim("huge").storageClass(storageClass).size("100Ti").create();

    Pod waiting = sandbox.shell().mount(huge).submit("true");
    sandbox.shell().mount(fits).run("touch /mnt/fits/file");

    PersistentVolume volume = fits.awaitBound();
    assertThat(Volumes.node(volume)).isEqualTo(agent.node());
    assertThat(sandbox.events()).noneMatch(event -> event.getReason().equals("Rescheduled"));
    assertThat(sandbox.awaitEvent(Meta.name(waiting), "FailedScheduling").getMessage())
        .contains("did not have enough free storage");
    fits.delete();
    Volumes.awaitDeleted(volume);
    agent.run("rm -r /var/lib/decant/$1", pool);
  }

  @Test
  void whatOneNodeCannotGiveIsRefusedOrWarnedOf() {
    Consumer<PersistentVolumeClaim> shared =
        claim -> claim.getSpec().setAccessModes(List.of("ReadWriteMany"));
    String folders = sandbox.csiClass(Map.of("plugin", "directory"), _ -> {});
    Claim refused = sandbox.claim("refused").storageClass("decant").edit(shared).create();
    Claim unlimited = sandbox.claim("unlimited").storageClass(folders).create();
    Claim warned = sandbox.claim("warned").on(Cluster.nodeA()).edit(shared).create();
    sandbox.shell().mount(refused, unlimited).submit("true");

    assertThat(refused.awaitEvent("ProvisioningFailed").getMessage())
        .contains("one node", "ReadWriteOnce");
    assertThat(unlimited.awaitEvent("ProvisioningFailed").getMessage()).contains("only images");
    assertThat(warned.awaitEvent("SingleNodeVolume").getType()).isEqualTo("Warning");
    warned.awaitBound();
    assertThat(refused.phase()).isEqualTo("Pending");
  }

  /** 0 until the kubelet has measured the volume. */
  private long metric(String node, String name, Claim claim) {
    String series =
        "kubelet_volume_stats_%s_bytes{namespace=\"%s\",persistentvolumeclaim=\"%s\"} "
            .formatted(name, sandbox.namespace(), claim.name());
    return Cluster.admin()
        .raw("/api/v1/nodes/" + node + "/proxy/metrics")
        .lines()
        .filter(line -> line.startsWith(series))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(series.length())))
        .sum();
  }
}
