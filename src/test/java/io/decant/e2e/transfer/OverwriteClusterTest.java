package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.copying;
import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A claim that is filled in place never loses what it holds, unless its owner asks. */
@OnCluster
class OverwriteClusterTest {
  private final Disk disk = new Disk(2);

  @Test
  void dataInTheTargetIsKeptUntilReplacingIsAskedFor(Sandbox sandbox, FileServer server) {
    Claim files = sandbox.claim("files").create();
    Claim device = sandbox.claim("device").block().create();
    String url = server.serve("disk", disk.bytes());
    String fingerprint = "ls -A /mnt/files; cat /mnt/files/notes; sha256sum /mnt/device";
    String before;
    try (Shell.Session owner = sandbox.shell().mount(files, device).start()) {
      before =
          owner.run("echo precious >/mnt/files/notes; mkfs.ext4 -q /mnt/device; " + fingerprint);
      for (Claim claim : List.of(files, device)) {
        claim.annotate(Annotations.IMPORT + "endpoint", url);
        assertThat(claim.awaitEvent("TargetInUse").getMessage()).contains(owner.name());
      }
      assertThat(sandbox.pods()).hasSize(1);
    }
    assertThat(files.awaitEvent("TargetNotEmpty").getMessage())
        .contains("notes", Annotations.REPLACE);
    assertThat(device.awaitEvent("TargetNotEmpty").getMessage()).contains("ext");
    assertThat(sandbox.shell().mountReadOnly(files, device).run(fingerprint)).isEqualTo(before);

    for (Claim claim : List.of(files, device)) {
      claim.annotate(Annotations.REPLACE, "True");
    }
    disk.assertIn(
        files.awaitAnnotation(Annotations.STATE, "Succeeded"),
        device.awaitAnnotation(Annotations.STATE, "Succeeded"));
  }

  @Test
  void completionMarksOfEveryEraAreHonoured(Sandbox sandbox, FileServer server) {
    String url = server.serve("disk", disk.bytes());
    Claim open = importing(sandbox.claim("open"), url).create();
    Claim[] closed = {
      importing(sandbox.claim("a"), url)
          .annotate(Annotations.LEGACY_IMPORT_STATUS, "Success")
          .create(),
      importing(sandbox.claim("b"), url).annotate(Annotations.POD_PHASE, "Succeeded").create(),
      importing(sandbox.claim("c"), url)
          .annotate(Annotations.IMPORT + "pod.phase", "Succeeded")
          .create(),
      copying(sandbox.claim("d"), open).annotate(Annotations.CLONE_OF, "true").create()
    };
    // The early cloner took this mark for a lock.
    Claim unlocked =
        copying(sandbox.claim("unlocked"), open)
            .annotate(Annotations.CLONING_PODS, "exist")
            .create();

    disk.assertIn(follow(unlocked));
    assertThat(closed)
        .allSatisfy(
            claim -> {
              assertThat(claim.annotation(Annotations.STATE)).isEmpty();
              assertThat(claim.phase()).isEqualTo("Pending");
            });
  }
}
