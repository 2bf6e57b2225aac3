package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clones by the provisioner itself, asked for with {@code dataSource}. */
@OnCluster
class LocalCloneClusterTest {
  private static final String FILL_TREE =
      """
      cd /mnt/source; mkdir -p 'a b/c'; head -c 8M /dev/urandom >'a b/c/data'; ln 'a b/c/data' hard
      truncate -s 40M sparse; ln -s /etc/passwd link; chmod 640 hard; touch -d 2020-02-02 hard
      """;
  private static final String LIST_TREE =
      """
      list() { (cd $1; find . -mindepth 1 ! -name lost+found | sort | while read -r f; do
        stat -c '%N %F %a %u %Y %h' "$f"; [ -L "$f" ] || [ -d "$f" ] || cksum "$f"; done); }
      """;

  private final Sandbox sandbox;

  LocalCloneClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @ParameterizedTest
  @CsvSource({"directory, ''", "image, ext4", "image, xfs"})
  void aLargerCloneHoldsTheSameTreeAndSharesItsBlocksOnXfs(String plugin, String fsType) {
    String storageClass =
        sandbox.localClass(Map.of("pool", "xfs", "plugin", plugin, "fsType", fsType), _ -> {});
    Claim source = sandbox.claim("source").storageClass(storageClass).size("300Mi").create();
    sandbox.shell().mount(source).run(FILL_TREE);

    Claim clone =
        sandbox.claim("clone").storageClass(storageClass).size("600Mi").cloneOf(source).create();
    String report =
        sandbox
            .shell()
            .mountReadOnly(source, clone)
            .run(
                LIST_TREE
                    + """
                    list /mnt/source >/tmp/source; list /mnt/clone >/tmp/clone; diff /tmp/source /tmp/clone
                    grep -c . /tmp/clone; du -k /mnt/clone/sparse | cut -f1; df -m --output=size /mnt/clone | tail -1
                    """);

    List<Long> numbers = report.lines().map(line -> Long.valueOf(line.strip())).toList();
    assertThat(numbers).startsWith(9L, 0L);
    assertThat(numbers.getLast()).isGreaterThan(500);
    PersistentVolume volume = clone.awaitBound();
    assertThat(Volumes.node(volume)).isEqualTo(Volumes.node(source.awaitBound()));
    String file = plugin.equals("image") ? "image" : "data/hard";
    assertThat(
            NodeAgent.of(volume)
                .run("filefrag -v /var/lib/decant/xfs/volumes/$1/$2", Meta.name(volume), file))
        .contains("shared");
  }

  @Test
  void aDeviceIsClonedOnlyOnceItsWriterIsGone() {
    String node = Cluster.nodeB();
    Claim source = sandbox.claim("source").block().on(node).create();
    Claim clone;
    String written;
    try (var writer = sandbox.shell().mount(source).start()) {
      clone = sandbox.claim("clone").block().on(node).cloneOf(source).create();
      assertThat(clone.awaitEvent("CloneSourceInUse").getMessage()).contains(writer.name());
      written =
          writer.run(
              "dd if=/dev/urandom of=/mnt/source bs=1M seek=9 count=4 status=none; cksum </mnt/source");
      assertThat(clone.phase()).isEqualTo("Pending");
    }
    PersistentVolume original = source.awaitBound();
    clone.awaitBound();
    source.delete();
    Volumes.awaitDeleted(original);

    assertThat(sandbox.shell().mount(clone).run("cksum </mnt/clone")).isEqualTo(written);
  }

  @Test
  void aCloneThatCannotBeMadeSaysWhy() {
    String node = Cluster.nodeA();
    Claim source = sandbox.claim("source").on(node).create();
    source.awaitBound();

    Claim smaller = sandbox.claim("smaller").on(node).size("32Mi").cloneOf(source).create();
    Claim device = sandbox.claim("device").on(node).block().cloneOf(source).create();
    Claim foreign =
        sandbox.claim("foreign").on(node).storageClass("decant-image").cloneOf(source).create();
    Claim early =
        sandbox.claim("early").on(node).cloneOf(new Claim(sandbox, "late", false)).create();

    assertThat(smaller.awaitEvent("ProvisioningFailed").getMessage()).contains("32Mi", "64Mi");
    assertThat(device.awaitEvent("ProvisioningFailed").getMessage()).contains("volume mode");
    assertThat(foreign.awaitEvent("ProvisioningFailed").getMessage())
        .contains("another storage class");
    assertThat(early.awaitEvent("CloneWithoutSource").getMessage()).contains("late");
    assertThat(List.of(smaller, device, foreign, early))
        .allMatch(claim -> claim.phase().equals("Pending"));

    sandbox.claim("late").on(node).create();
    early.awaitBound();
  }
}
