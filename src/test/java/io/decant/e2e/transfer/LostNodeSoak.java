package io.decant.e2e.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.NodeDrain;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.NodeShell;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Stops a node's kubelet and agent as a power cut would, and brings them back at the end. */
@OnCluster
@Isolated
class LostNodeSoak {
  /** A stopped kubelet runs no command, so the script asks the test when to go on. */
  private static final String UNPLUG =
      """
      pids="$(grep -ls "HOSTNAME=$2" /proc/[0-9]*/environ | cut -d/ -f3) $(pidof kubelet)"
      (kill -STOP $pids; n=0; until wget -qO- $1 || [ $((n += 1)) = 400 ]; do sleep 1; done; kill -CONT $pids) >/dev/null 2>&1 &
      """;

  @Test
  void anImportSaysThatItsNodeIsLostAndStartsAgainElsewhereOnceThatIsDeleted(
      Sandbox sandbox, FileServer server) {
    sandbox.enforce("privileged");
    String lost = nodeWithoutController();
    String agent = Meta.name(new NodeAgent(lost).pod());
    Node node = Cluster.admin().nodes().withName(lost).require();
    var disk = new Disk(43);
    var rest = new CountDownLatch(1);
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", disk.halting(rest)))
                + Dv.storage("decant-local", "16Mi"),
            Dv.NOW,
            Annotations.SELECTED_NODE + ": " + lost);
    Claim claim = volume.claim();
    Claim data = sandbox.claim("data").on(lost).create();
    data.awaitBound();
    Shell.Session shell = NodeShell.start(sandbox, lost);
    claim.await("progress", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
    try {
      var _ =
          CompletableFuture.runAsync(
              () -> shell.run(UNPLUG, server.url("plug"), agent), Thread::startVirtualThread);
      Await.until("the node to stop", () -> server.requests() > 1);

      assertThat(volume.awaitCondition("Ready", "NodeNotReady").message())
          .contains(lost, "delete it")
          .doesNotContain("left");
      assertThat(claim.annotation(Annotations.BYTES_PER_SECOND)).isEmpty();

      Cluster.admin().resource(node).delete();
      claim.awaitEvent("NodeRemoved");
      assertThat(listedByDrain(sandbox, lost))
          .contains(sandbox.namespace() + "/data StorageMissing");
      data.delete();
      Await.until(
          "its volume to go",
          () ->
              sandbox.volumes().stream()
                  .noneMatch(left -> left.getSpec().getClaimRef().getName().equals("data")));
      rest.countDown();
      disk.assertIn(volume.awaitFilled());
      assertThat(NodeAgent.of(claim.awaitBound()).node()).isNotEqualTo(lost);
    } finally {
      if (Cluster.admin().nodes().withName(lost).get() == null) {
        Cluster.admin()
            .resource(
                node.edit()
                    .editMetadata()
                    .withUid(null)
                    .withResourceVersion(null)
                    .endMetadata()
                    .build())
            .create();
      }
      server.serve("plug", new byte[1]);
      sandbox.shell().on(lost).mount(sandbox.claim("back").create()).run("true");
    }
    Leaks.awaitNone(claim);
  }

  private static List<String> listedByDrain(Sandbox sandbox, String node) {
    var drain = new NodeDrain();
    drain.setMetadata(new ObjectMetaBuilder().withName(sandbox.namespace()).build());
    drain.setSpec(new NodeDrain.Spec(node));
    var created = Cluster.admin().resource(sandbox.create(drain));
    List<NodeDrain.Remaining> left =
        Await.until("the drain", () -> created.require().status().remaining(), Objects::nonNull);
    created.delete();
    return left.stream().map(each -> each.name() + " " + each.reason()).toList();
  }

  private static String nodeWithoutController() {
    String busy = Cluster.controller().getSpec().getNodeName();
    return busy.equals(Cluster.nodeB()) ? Cluster.nodeA() : Cluster.nodeB();
  }
}
