package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Fills the pool {@code small}, which other tests use too. */
@OnCluster
@Isolated
class ReservationClusterTest {
  private static final String FILL_POOL =
      """
      cd /mnt/greedy; n=0
      for size in 64M 1M 4k; do while fallocate -l $size $((n += 1)) 2>/dev/null; do :; done; done
      stat -f -c %a .
      """;
  private static final String WRITE_AND_READ_BACK =
      """
      for file in /mnt/grown/file /mnt/clone/file /mnt/device; do
        head -c 64M /dev/urandom >/tmp/data
        dd if=/tmp/data of=$file bs=1M conv=fsync status=none
        dd if=$file bs=1M iflag=direct status=none | cmp - /tmp/data; echo same
      done
      """;

  private final Sandbox sandbox;

  ReservationClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @AfterEach
  void emptyThePool() {
    sandbox.empty();
  }

  @Test
  void imagesKeepTheirSpaceWhenANeighbourFillsThePool() {
    String node = Cluster.nodeA();
    String images = sandbox.localClass(Map.of("pool", "small", "plugin", "image"), _ -> {});
    String folders = sandbox.localClass(Map.of("pool", "small"), _ -> {});
    Claim greedy = sandbox.claim("greedy").storageClass(folders).on(node).create();
    Claim grown = sandbox.claim("grown").storageClass(images).on(node).create();
    Claim clone =
        sandbox.claim("clone").storageClass(images).size("128Mi").on(node).cloneOf(grown).create();
    var disk = new Disk(1);
    Claim device;
    try (var server = new FileServer()) {
      // The worker tries to punch a hole over the whole device.
      Claim.Builder target = sandbox.claim("device").storageClass(images).block().on(node);
      device =
          Transfers.follow(Transfers.importing(target, server.serve("d", disk.bytes())).create());
    }
    clone.awaitBound();
    Volumes.expand(grown, "128Mi");

    List<String> report =
        sandbox
            .shell()
            .mount(greedy, grown, clone, device)
            .run(Disk.checksumScript(device) + "\n" + FILL_POOL + WRITE_AND_READ_BACK)
            .lines()
            .toList();

    assertThat(report).containsExactly(disk.checksum(), "0", "same", "same", "same");
  }
}
