package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.VolumeMove;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What a move costs after its workload has stopped, and how well a rate limit holds. */
final class MoveCases {
  private static final Duration WINDOW = Duration.ofSeconds(8);

  private MoveCases() {}

  static List<Case> all() {
    return List.of(
        new Case("move-filesystem", (rig, sandbox) -> move(rig, sandbox, false)),
        new Case("move-block", (rig, sandbox) -> move(rig, sandbox, true)),
        new Case("rate-limit", MoveCases::rateLimit));
  }

  /** A hundredth of the data is rewritten, in blocks of 4 KiB all over the disk. */
  private static List<Row> move(Rig rig, Sandbox sandbox, boolean block) {
    Claim claim =
        TransferCases.imported(
            TransferCases.large(sandbox, "disk", block).storageClass("decant"),
            rig.url("os.qcow2"));
    long dataBytes = rig.file("os.qcow2").toFile().length();
    String disk = block ? "/mnt/disk" : "/mnt/disk/disk.img";
    var request = new VolumeMove();
    request.setMetadata(new ObjectMetaBuilder().withName("away").build());
    request.setSpec(new VolumeMove.Spec("disk", Cluster.nodeB(), null));
    Shell.Session workload = sandbox.shell().mount(claim).start();
    Resource<VolumeMove> move = Cluster.admin().resource(sandbox.create(request));
    double ahead = Rig.time(() -> await(move, "WaitingForPod"));
    String expected =
        workload.run(
            """
            for n in $(seq 0 $(($2 - 1))); do dd if=/dev/urandom of=$1 bs=4k count=1 seek=$((n * (2097152 / $2))) conv=notrunc status=none; done
            sync; cksum <$1
            """,
            disk,
            String.valueOf(dataBytes / 4096 / 100));
    long before = bytesOnLinkOf(Cluster.nodeB());
    workload.close();
    double stopped = Rig.time(() -> await(move, VolumeMove.SUCCEEDED));
    long crossed = bytesOnLinkOf(Cluster.nodeB()) - before;

    assertThat(NodeAgent.of(claim.awaitBound()).node()).isEqualTo(Cluster.nodeB());
    assertThat(sandbox.shell().mountReadOnly(claim).run("cksum <" + disk)).isEqualTo(expected);
    return List.of(
        Row.noTarget("The copy ahead", ahead),
        Row.noTarget("From the pod's end to Succeeded", stopped),
        Row.absolute("Sent meanwhile, of the disk's data", 100.0 * crossed / dataBytes, 5, "%"));
  }

  private static void await(Resource<VolumeMove> move, String phase) {
    assertThat(
            move.waitUntilCondition(
                    now -> now.ended() || phase.equals(now.status().phase()), 10, TimeUnit.MINUTES)
                .status()
                .phase())
        .isEqualTo(phase);
  }

  /** Both ways, and whoever sent them. In the embedded cluster, a node's link has its name. */
  private static long bytesOnLinkOf(String node) {
    return Long.parseLong(
        Host.run(
            Path.of("."),
            "awk -v link=$1: '$1 == link {printf \"%.0f\", $2 + $10}' /proc/net/dev",
            node));
  }

  /** One import, under the cluster's default and then under a limit of its own. */
  private static List<Row> rateLimit(Rig rig, Sandbox sandbox) {
    Path image = rig.file("os.qcow2");
    try (var server = new FileServer()) {
      setDefaultLimit("\"20Mi\"");
      Claim claim =
          Transfers.importing(
                  TransferCases.large(sandbox, "disk", false).on(Cluster.nodeA()),
                  server.serve("image", image))
              .create();
      Await.until("the first bytes", () -> server.bytesServed() > 40 << 20);
      Row byDefault = deviation("Off the default of 20 MiB/s", server, 20);
      claim.annotate(Annotations.RATE_LIMIT, "60Mi");
      LockSupport.parkNanos(Duration.ofSeconds(2).toNanos());
      Row changed = deviation("Off 60 MiB/s, 2 s after that is set", server, 60);
      claim.annotate(Annotations.RATE_LIMIT, "0");
      rig.check("os.raw", Transfers.follow(claim));
      return List.of(byDefault, changed);
    } finally {
      setDefaultLimit("null");
    }
  }

  private static Row deviation(String what, FileServer server, int mebibytes) {
    long before = server.bytesServed();
    long start = System.nanoTime();
    LockSupport.parkNanos(WINDOW.toNanos());
    double rate = (server.bytesServed() - before) / ((System.nanoTime() - start) / 1e9);
    return Row.absolute(what, 100 * Math.abs(rate / (mebibytes << 20) - 1), 10, "%");
  }

  private static void setDefaultLimit(String json) {
    Cluster.admin()
        .resources(Cdi.class)
        .withName("cdi")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": %s}}}"
                .formatted(Annotations.RATE_LIMIT, json));
  }
}
