package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.copying;
import static io.decant.e2e.support.Transfers.follow;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeShell;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** Real faults in the middle of a copy between two nodes. */
@OnCluster
class CopyFaultsClusterTest {
  private static final String FINGERPRINT = "; cksum <disk.img; stat -c %s disk.img";

  @Test
  void eitherEndIsKilledOrTheLinkIsCutAndTheBytesAreRight(Sandbox sandbox) {
    sandbox.enforce("privileged");
    Claim source = sandbox.claim("source").size("200Mi").on(Cluster.nodeA()).create();
    String expected =
        sandbox
            .shell()
            .mount(source)
            .run("cd /mnt/source; head -c 160M /dev/urandom >disk.img" + FINGERPRINT);
    List<Claim> copies = new ArrayList<>();
    try (Shell.Session node = NodeShell.start(sandbox, Cluster.nodeB())) {
      for (String fault : List.of("receiver", "sender", "link")) {
        Claim copy =
            copying(sandbox.claim(fault).size("200Mi").on(Cluster.nodeB()), source).create();
        String uid = Meta.uid(copy.get());
        String receiver = NodeShell.freezeReceiver(node, copy);
        copy.awaitAnnotation(Annotations.POD_PHASE, "Running");
        var sender =
            Cluster.admin()
                .pods()
                .inNamespace(sandbox.namespace())
                .withName("clone-source-pod-" + uid);
        switch (fault) {
          case "receiver" -> node.run("kill -KILL $1", receiver);
          case "sender" -> {
            sender.withGracePeriod(0).delete();
            node.run("kill -CONT $1 || true", receiver);
          }
          default -> {
            String address =
                Await.until(
                    "the sender's address",
                    () -> sender.require().getStatus().getPodIP(),
                    Objects::nonNull);
            node.run("ip route add blackhole $2; kill -CONT $1; sleep 5", receiver, address);
            String whileCut = copy.annotation(Annotations.STATE);
            node.run("ip route del blackhole $1", address);
            assertThat(whileCut).isNotEqualTo("Succeeded");
          }
        }
        copies.add(follow(copy));
      }
    }

    assertThat(copies.getFirst().annotation(Annotations.POD_RESTARTS)).isEqualTo("1");
    assertThat(
            sandbox
                .shell()
                .mountReadOnly(copies.toArray(Claim[]::new))
                .run("for copy in /mnt/*; do cd $copy" + FINGERPRINT + "; done"))
        .isEqualTo(String.join("\n", expected, expected, expected));
    assertThat(sandbox.shell().mountReadOnly(source).run("cd /mnt/source" + FINGERPRINT))
        .isEqualTo(expected);
    Leaks.awaitNone(copies.toArray(Claim[]::new));
  }

  @Test
  void aFullVolumeIsNamedAndNeverASuccess(Sandbox sandbox) {
    Claim source = sandbox.claim("source").create();
    sandbox
        .shell()
        .mount(source)
        .run("for part in 1 2 3 4; do head -c 12M /dev/urandom >/mnt/source/$part; done");

    Claim copy =
        copying(sandbox.claim("copy").storageClass("decant-image").size("16Mi"), source)
            .annotate(Annotations.PERMISSIVE_CLONE, "true")
            .create();

    copy.awaitAnnotation(Annotations.STATE, "Failed");
    assertThat(copy.annotation(Annotations.MESSAGE)).containsPattern("(?i)space|too small|full");
    assertThat(copy.annotation(Annotations.CLONE_OF)).isEmpty();
  }
}
