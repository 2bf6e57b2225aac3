package io.decant.e2e;

import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.decant.e2e.support.Transfers;
import io.decant.worker.support.WorkerFixture;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as publishers ship them, through real worker pods. */
@OnCluster
class PublishedFilesClusterTest {
  private final Disk disk = new Disk(6);
  private final Sandbox sandbox;
  private final FileServer server;
  private WorkerFixture files;

  PublishedFilesClusterTest(Sandbox sandbox, FileServer server) {
    this.sandbox = sandbox;
    this.server = server;
  }

  @BeforeEach
  void writeDisk(@TempDir Path folder) {
    files = new WorkerFixture(folder);
    files.write("disk", disk.bytes());
  }

  private byte[] make(String script) {
    files.sh("(" + script + ") >file");
    return files.read("file");
  }

  private Dv load(String name, String url, String more, String... annotations) {
    return Dv.create(
        sandbox,
        name,
        more + Dv.fromUrl(url) + Dv.storage("decant-local", "64Mi"),
        Stream.concat(
                Stream.of(Dv.NOW, Annotations.SELECTED_NODE + ": " + Cluster.nodeA()),
                Stream.of(annotations))
            .toArray(String[]::new));
  }

  private Dv load(String name, String script) {
    return load(name, server.serve(name, make(script)), "");
  }

  @Test
  void whatIsNoDiskIsRefusedOrDrawsAWarning() {
    Dv program = load("program", "cat /bin/bash");
    Dv unknown = load("unknown", "tail -c 1M disk");
    Dv folder =
        load(
            "folder",
            "qemu-img convert -O vmdk -o subformat=twoGbMaxExtentSparse disk vm.vmdk; seq 300000 >vm.log; zip -q0 - vm* | cat");

    assertThat(sandbox.awaitEvent("program", "UnsupportedFormat").getMessage()).contains("ELF");
    program.awaitPhase("Failed");
    assertThat(unknown.awaitFilled().annotation(Annotations.MESSAGE)).contains("no known format");
    disk.assertIn(folder.awaitFilled());
    Await.asserted(
        () ->
            assertThat(sandbox.events())
                .filteredOn(event -> event.getReason().equals("UnrecognisedContent"))
                .extracting(
                    event ->
                        event.getType()
                            + " "
                            + event.getInvolvedObject().getKind()
                            + " "
                            + event.getInvolvedObject().getName())
                .containsExactlyInAnyOrder(
                    "Warning DataVolume unknown", "Warning PersistentVolumeClaim unknown"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip -1", "xz -0 -T2 --block-size=2M"})
  void aCompressedImportGoesOnAfterItsWorkerIsKilled(String compress) {
    byte[] large = WorkerFixture.noise(1, 48 * MIB);
    files.write("large", large);
    byte[] file = make(compress + " <large");
    var rest = new CountDownLatch(1);
    Dv volume = load("disk", server.serve("disk", server.stalling(file, rest)), "");
    Claim claim = volume.claim();
    claim.await(
        "most of the file",
        now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > file.length * 0.7);

    Cluster.admin().resource(sandbox.pods().getFirst()).withGracePeriod(0).delete();
    long resumed = Long.parseLong(claim.awaitEvent("Resumed").getMessage().replaceAll("\\D", ""));
    rest.countDown();

    assertThat((double) resumed / file.length).isGreaterThan(0.55);
    volume.awaitFilled();
    assertThat(
            sandbox
                .shell()
                .mountReadOnly(claim)
                .run(Transfers.checksumScript(claim, large.length, "sha256sum")))
        .startsWith(Disk.checksum(large));
  }

  private Claim.Builder archiveClaim(String name) {
    return sandbox.claim(name).size("80Mi").annotate(Annotations.CONTENT_TYPE, "archive");
  }

  /** The image has no getfacl, so the ACL is shown by who may read. */
  @Test
  void ownersAndAclsSurviveAnArchiveAndThenACopy() {
    sandbox.enforce("baseline");
    byte[] archive =
        make(
            "mkdir d; echo secret >d/private; chown 5:6 d/private; chmod 600 d/private; setfacl -m u:107:r d/private;"
                + " cp disk d/tool; setcap cap_net_raw+p d/tool; tar --xattrs -cz d");
    Claim unpacked =
        load(
                "unpacked",
                server.serve("archive", archive),
                "contentType: archive, preallocation: true, ",
                Annotations.PRESERVE_OWNERSHIP + ": 'true'")
            .awaitFilled();
    assertThat(Meta.annotations(unpacked.get())).doesNotContainKey(Annotations.PREALLOCATED);
    Claim plain = Transfers.copying(archiveClaim("plain"), unpacked).create();
    Claim copy =
        Transfers.copying(archiveClaim("copy").on(Cluster.nodeB()), unpacked)
            .annotate(Annotations.PRESERVE_OWNERSHIP, "true")
            .create();

    assertThat(plain.awaitEvent("CloneFailed").getMessage())
        .contains("security.capability of d/tool", "preserveOwnership");
    Shell shell =
        sandbox
            .shell()
            .mountReadOnly(Transfers.follow(copy))
            .edit(pod -> pod.getSpec().getSecurityContext().setFsGroup(null));
    assertThat(shell.run("cd /mnt/copy/d; stat -c '%u:%g %a' private; cat private"))
        .isEqualTo("5:6 640\nsecret");
  }

  @Test
  void nestedWindowsThatExceedTheMemoryLimitAreRefusedAndNotKilled() {
    files.write("part", WorkerFixture.noise(1, 140 * MIB));
    String url =
        server.serve("nested", make("cat part | zstd -q -1 --long=27 | zstd -q -1 --long=27"));
    var limit =
        new ResourceRequirementsBuilder().addToLimits("memory", new Quantity("256Mi")).build();
    String output =
        sandbox
            .shell()
            .edit(pod -> pod.getSpec().getContainers().getFirst().setResources(limit))
            .run("decant-worker " + url + " || echo status $?");
    assertThat(output).contains("LimitExceeded", "a memory limit of", "status 1");
  }

  @Test
  void aWorkerThatKeepsCrashingIsNotStartedForEver() {
    var rest = new CountDownLatch(1);
    Dv volume = load("disk", server.serve("disk", disk.halting(rest)), "");
    Claim claim = volume.claim();
    for (String restarts : List.of("0", "1", "2")) {
      claim
          .awaitAnnotation(Annotations.POD_RESTARTS, restarts)
          .awaitAnnotation(Annotations.STATE, "Running");
      // The signal is sent from the background, as it ends this command's container too.
      Cluster.exec(sandbox.pods().getFirst(), "(sleep 1; kill -SEGV 1) >/dev/null 2>&1 &");
    }
    volume.awaitPhase("Failed");
    assertThat(claim.annotation(Annotations.MESSAGE)).contains("crashed", "not tried again");
    rest.countDown();
  }

  @Test
  void lettersOfAnyAlphabetReachTheWorker() {

    server.serve("ü[1].tar", make("cp disk $(printf '\\346\\227\\245'); tar -c --exclude=file *"));
    disk.assertIn(
        load("disk", server.url("ü[1].tar"), "", Annotations.ARCHIVE_MEMBER + ": 日").awaitFilled());
  }
}
