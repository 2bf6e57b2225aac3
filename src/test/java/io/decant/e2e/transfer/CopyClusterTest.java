package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.copying;
import static io.decant.e2e.support.Transfers.follow;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Clones that are asked for by annotation, which are always copies. */
@OnCluster
class CopyClusterTest {
  private static final String TREE =
      """
      cd /mnt/source
      mkdir -p deep/er 'with space' empty
      echo text >deep/er/file; chmod 0640 deep/er/file; ln deep/er/file hard
      echo '#!/bin/sh' >'with space/tool'; chmod 0755 'with space/tool'
      ln -s deep/er/file near; ln -s /etc/passwd disk.img; ln -s nowhere dangling
      truncate -s 40M sparse; echo end >>sparse
      touch -d '2001-02-03 04:05:06' deep/er/file deep empty
      """;

  /** Everything about a tree that a copy keeps. */
  private static final String LISTING =
      """
      list() {
        cd /mnt/$1
        find . -mindepth 1 ! -type l -exec stat -c '%n %F %Y %h' {} + | sort
        find . -type f -exec stat -c '%n %a %s' {} + | sort
        find . -type l -exec stat -c %N {} + | sort
        find . -type f -exec sha256sum {} + | sort
        test $(du -k sparse | cut -f1) -lt 1024
      }
      """;

  private final Disk disk = new Disk(3);

  @Test
  void aTreeIsCopiedOnOneNodeAndAcrossTwoOnceItsWriterHasGone(Sandbox sandbox) {
    Claim source = sandbox.claim("source").on(Cluster.nodeA()).create();
    try (var pods = new History<>(sandbox, Pod.class)) {
      Claim near;
      Claim far;
      String expected;
      String changed;
      try (Shell.Session writer = sandbox.shell().mount(source).start()) {
        expected = writer.run(TREE + LISTING + "list source");
        changed = writer.run("find /mnt/source -exec stat -c '%n %g %z' {} +");
        near = copying(sandbox.claim("near").on(Cluster.nodeA()), source).create();
        far = copying(sandbox.claim("far").on(Cluster.nodeB()), source).create();
        assertThat(near.awaitEvent("CloneSourceInUse").getMessage()).contains(writer.name());
        far.awaitEvent("CloneSourceInUse");
        assertThat(pods.temporaries()).isEmpty();
      }
      for (Claim copy : List.of(follow(near), follow(far))) {
        assertThat(copy.get().getMetadata().getAnnotations())
            .containsEntry(Annotations.CLONE_OF, "true")
            .containsEntry(Annotations.CLONING_PODS, "exist");
      }
      Leaks.awaitNone(near, far);

      assertThat(sandbox.shell().mountReadOnly(far).run(LISTING + "list far")).isEqualTo(expected);
      assertThat(
              sandbox
                  .shell()
                  .mountReadOnly(near, source)
                  .run(LISTING + "list near; find /mnt/source -exec stat -c '%n %g %z' {} +"))
          .isEqualTo(expected + "\n" + changed);
      assertThat(Meta.annotations(source.get()))
          .doesNotContainKeys(Annotations.POD_PHASE, Annotations.CLONING_PODS);
      assertThat(pods.temporaries())
          .as("one pod on one node, and two across")
          .hasSize(3)
          .allMatch(pod -> Meta.is(pod, Annotations.CLONING_POD, "yes"));
    }
  }

  @Test
  void aPrivateDirectoryFailsByNameUnlessOwnersArePreserved(Sandbox sandbox) {
    sandbox.enforce("baseline");
    Claim source = sandbox.claim("source").on(Cluster.nodeA()).create();
    String describe = "; stat -c '%n %u %g %a' pgdata pgdata/*; cat pgdata/*";
    String expected =
        sandbox
            .shell()
            .asRoot()
            .mount(source)
            .run(
                "cd /mnt/source; mkdir -m 700 pgdata; echo 17 >pgdata/PG_VERSION; chmod 600 pgdata/*; chown -R 999:998 pgdata"
                    + describe);

    Claim plain = copying(sandbox.claim("plain"), source).create();
    Claim owned =
        copying(sandbox.claim("owned").on(Cluster.nodeB()), source)
            .annotate(Annotations.PRESERVE_OWNERSHIP, "true")
            .create();

    assertThat(plain.awaitEvent("CloneFailed").getMessage()).contains("pgdata");
    assertThat(plain.annotation(Annotations.CLONE_OF)).isEmpty();
    assertThat(
            sandbox.shell().asRoot().mountReadOnly(follow(owned)).run("cd /mnt/owned" + describe))
        .isEqualTo(expected);
  }

  @Test
  void aDiskIsCopiedSparselyBetweenAllFourPairsOfModes(Sandbox sandbox) {
    Claim files = sandbox.claim("files").on(Cluster.nodeA()).create();
    Claim device = sandbox.claim("device").block().on(Cluster.nodeA()).create();
    disk.writeTo(files, device);

    Claim[] copies = {
      copying(sandbox.claim("files-files").on(Cluster.nodeB()), files).create(),
      copying(sandbox.claim("files-device").block().on(Cluster.nodeB()), files).create(),
      copying(sandbox.claim("device-files").size("70Mi").on(Cluster.nodeB()), device).create(),
      copying(sandbox.claim("device-device").block().on(Cluster.nodeB()), device).create()
    };
    Stream.of(copies).forEach(Transfers::follow);

    disk.assertIn(copies);
    for (Claim copy : copies) {
      String used =
          new NodeAgent(Cluster.nodeB())
              .run("du -sk /var/lib/decant/*/volumes/$1 | cut -f1", Meta.name(copy.awaitBound()));
      // A device's whole size is reserved, so only a file shows its holes.
      int least = copy.block() ? 64 << 10 : 1024;
      assertThat(Integer.parseInt(used))
          .as("KiB that %s takes", copy.name())
          .isBetween(least, least + 1024);
    }
  }

  @Test
  void aMalformedRequestDisturbsNothing(Sandbox sandbox) {
    Claim slashless =
        sandbox.claim("slashless").annotate(Annotations.CLONE_REQUEST, "source").create();
    Claim itself =
        sandbox
            .claim("itself")
            .annotate(Annotations.CLONE_REQUEST, sandbox.namespace() + "/itself")
            .create();

    assertThat(slashless.awaitEvent("InvalidRequest").getMessage()).contains("<namespace>/<name>");
    assertThat(itself.awaitEvent("InvalidRequest").getMessage()).contains("itself");
    assertThat(sandbox.pods()).isEmpty();
  }
}
