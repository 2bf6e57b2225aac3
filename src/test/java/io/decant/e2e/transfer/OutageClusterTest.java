package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.copying;
import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeShell;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.decant.e2e.support.Transfers;
import io.decant.kube.Pods;
import io.decant.transfer.request.StatusMarks;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.AutoCloseableSoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What happens to transfers while no controller sees it. */
@OnCluster
@Isolated
class OutageClusterTest {
  private static final int SOURCE_BYTES = 160 << 20;

  @Test
  void sourcesAreWrittenAndAFinishedWorkerIsDeleted(Sandbox sandbox, FileServer server) {
    sandbox.enforce("privileged");
    Claim files = sandbox.claim("files").size("200Mi").on(Cluster.nodeA()).create();
    Claim device = sandbox.claim("device").size("160Mi").block().on(Cluster.nodeA()).create();
    String disks = "for disk in /mnt/files/disk.img /mnt/device; do %s; done";
    sandbox
        .shell()
        .mount(files, device)
        .run(disks.formatted("dd if=/dev/urandom of=$disk bs=1M count=160 conv=fsync"));

    // A partition table is what makes a device look like someone's data.
    byte[] image = new Disk(51).bytes();
    image[510] = 0x55;
    image[511] = (byte) 0xaa;
    var download = new CompletableFuture<Void>();
    String url =
        server.serve(
            "disk",
            exchange -> {
              download.join();
              server.file(image).handle(exchange);
            });

    List<Claim> copies = new ArrayList<>();
    List<Claim> imports = new ArrayList<>();
    try (Shell.Session node = NodeShell.start(sandbox, Cluster.nodeB())) {
      List<String> receivers = new ArrayList<>();
      for (Claim.Builder copy :
          List.of(
              Populators.cloning(sandbox.claim("of-device"), device),
              copying(sandbox.claim("of-files"), files))) {
        copies.add(copy.size("200Mi").on(Cluster.nodeB()).create());
        receivers.add(NodeShell.freezeReceiver(node, copies.getLast()));
      }
      imports.add(importing(sandbox.claim("in-place").block(), url).create());
      imports.add(
          Dv.create(
                  sandbox,
                  "populated",
                  Dv.fromUrl(url) + Dv.storage("decant-local", "16Mi", "volumeMode: Block"),
                  Dv.NOW)
              .claim());
      imports.forEach(claim -> claim.awaitAnnotation(Annotations.POD_PHASE, "Running"));

      Cluster.withoutController(
          () -> {
            download.complete(null);
            sandbox
                .shell()
                .mount(files, device)
                .run(
                    disks.formatted(
                        "for at in 0 159; do dd if=/dev/urandom of=$disk bs=1M count=1 seek=$at conv=notrunc,fsync; done"));
            receivers.forEach(pid -> node.run("kill -CONT $1", pid));
            Await.until(
                "the workers to end",
                () ->
                    sandbox.pods().stream()
                        .allMatch(pod -> Pods.ended(pod) || Meta.name(pod).equals(node.name())));
            sandbox.pods().stream()
                .filter(pod -> Meta.name(pod).startsWith("importer-"))
                .forEach(pod -> Cluster.admin().resource(pod).delete());
          });
    }

    try (var all = new AutoCloseableSoftAssertions()) {
      for (Claim claim : imports) {
        all.assertThatCode(
                () ->
                    assertThat(checksum(follow(claim), image.length))
                        .isEqualTo(Disk.checksum(image)))
            .doesNotThrowAnyException();
      }
      all.assertThat(checksum(follow(copies.getFirst()), SOURCE_BYTES))
          .as("the copy of a device")
          .isEqualTo(checksum(device, SOURCE_BYTES));
      all.assertThat(checksum(follow(copies.getLast()), SOURCE_BYTES))
          .as("the copy of a file")
          .isEqualTo(checksum(files, SOURCE_BYTES));
    }
  }

  @Test
  void aCopyThatEndedUnderAWriterIsMadeAgainWhenItIsRetried(Sandbox sandbox) {
    sandbox.enforce("privileged");
    Claim source = sandbox.claim("source").size("200Mi").on(Cluster.nodeA()).create();
    sandbox.shell().mount(source).run("head -c 160M /dev/urandom >/mnt/source/disk.img");
    Claim copy;
    var writer = new AtomicReference<Shell.Session>();
    try (Shell.Session node = NodeShell.start(sandbox, Cluster.nodeB())) {
      copy = copying(sandbox.claim("copy").size("200Mi").on(Cluster.nodeB()), source).create();
      String receiver = NodeShell.freezeReceiver(node, copy);
      Cluster.withoutController(
          () -> {
            writer.set(sandbox.shell().mount(source).start());
            writer.get().run("echo new | dd of=/mnt/source/disk.img conv=notrunc,fsync");
            node.run("kill -CONT $1", receiver);
            Await.until(
                "the copy's pods to end",
                () -> sandbox.pods().stream().filter(Pods::ended).count() == 2);
          });
    }
    copy.awaitAnnotation(Annotations.STATE, "Failed");
    assertThat(copy.annotation(Annotations.REASON)).isEqualTo("CloneSourceChanged");
    writer.get().close();

    copy.annotateAs(Cluster.admin(), Annotations.STATE, null);

    assertThat(checksum(follow(copy), SOURCE_BYTES)).isEqualTo(checksum(source, SOURCE_BYTES));
  }

  @Test
  void aFilledClaimLosesItsMarksBeforeItsDataVolumeSaysSo(Sandbox sandbox, FileServer server) {
    Disk disk = new Disk(52);
    String spec =
        Dv.fromUrl(server.serve("disk", disk.bytes())) + Dv.storage("decant-local", "16Mi");
    List<Dv> volumes =
        List.of(
            Dv.create(sandbox, "populated", spec, Dv.NOW),
            Dv.create(sandbox, "in-place", spec, Dv.NOW, Annotations.USE_POPULATOR + ": 'false'"));
    volumes.forEach(volume -> Leaks.awaitNone(volume.awaitFilled()));

    Cluster.withoutController(
        () -> {
          // The webhook fails closed, so this shows that an ordinary claim does not reach it.
          assertThat(sandbox.claim("ordinary").create().get()).isNotNull();
          for (Dv volume : volumes) {
            volume
                .resource()
                .subresource("status")
                .patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    "{\"status\": {\"phase\": \"ImportInProgress\"}}");
            Claim claim = volume.claim();
            claim.annotateAs(Cluster.admin(), Annotations.CREATED_FOR, null);
            StatusMarks.ofSuccess(claim.get())
                .forEach(mark -> claim.annotateAs(Cluster.admin(), mark, null));
          }
        });

    volumes.forEach(volume -> disk.assertIn(volume.awaitFilled()));
  }

  private static String checksum(Claim claim, int bytes) {
    return claim
        .sandbox()
        .shell()
        .mountReadOnly(claim)
        .run(Transfers.checksumScript(claim, bytes, "sha256sum | cut -c-64"));
  }
}
