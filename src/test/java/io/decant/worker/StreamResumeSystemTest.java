package io.decant.worker;

import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.LoopStorage;
import io.decant.worker.support.Stores;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Imports that can only be read as a stream: where they resume, and where they spool. Needs root.
 */
class StreamResumeSystemTest {
  @TempDir static Path shared;
  @TempDir Path folder;
  private WorkerFixture fixture;
  private LoopStorage storage;
  private ImageServer server;
  private final AtomicLong served = new AtomicLong();

  /** 64 MiB of noise, text and holes, which compresses to about 42 MiB. */
  @BeforeAll
  static void makeDisk() {
    var bytes = new byte[64 * MIB];
    var random = new SplittableRandom(1);
    for (int at = 0; at < 63 * MIB; at += MIB) {
      System.arraycopy(WorkerFixture.noise(at, MIB / 2), 0, bytes, at, MIB / 2);
      for (int i = MIB / 2; i < MIB / 8 * 7; i++) {
        bytes[at + i] = (byte) random.nextInt(16);
      }
    }
    bytes[bytes.length - 1] = 1;
    new WorkerFixture(shared).write("disk", bytes);
  }

  @BeforeEach
  void start() throws IOException {
    fixture = new WorkerFixture(folder);
    storage = new LoopStorage(fixture);
    server = new ImageServer();
    fixture.sh("ln $1 disk", shared.resolve("disk").toString());
  }

  @AfterEach
  void stop() throws IOException {
    storage.close();
    server.close();
  }

  private byte[] make(String script) {
    fixture.sh(
        "qcow() { qemu-img convert \"$@\" -O qcow2 disk q; cat q; }; (" + script + ") >file");
    return fixture.read("file");
  }

  private void serveUpTo(ImageServer.Exchange exchange, byte[] file, double share)
      throws IOException {
    exchange.fileUpTo(file, (int) (file.length * share));
  }

  /** Has three workers import the file, of which two are stopped, and compares what they fetch. */
  private void assertResumes(
      ImageSourceBuilder source, Target target, byte[] file, ImageServer.Handler other) {
    var progress =
        new Progress() {
          @Override
          public synchronized void advance(long bytes) {
            served.addAndGet(bytes);
            super.advance(bytes);
          }
        };
    var job = new Job.Import(source.build(), Job.Content.DISK, target);
    String digest = Stores.sha256(file);
    for (double share : new double[] {0.4, 0.7, 1}) {
      server.answer(
          exchange -> {
            if (exchange.target().endsWith("/file") || exchange.target().endsWith(digest)) {
              serveUpTo(exchange, file, share);
            } else {
              other.handle(exchange);
            }
          });
      Report report = new Worker(folder, WorkerFixture.HASTY, progress).run(job);
      assertThat(report.state())
          .as("%s", report)
          .isEqualTo(share < 1 ? Report.State.RETRY : Report.State.SUCCEEDED);
    }

    assertThat((double) served.get() / file.length).as("a fifth for each stop").isLessThan(1.4);
    String path = target.volume().path() + (target.volume().block() ? "" : "/disk.img");
    fixture.sh("cp --sparse=always disk whole; truncate -s $(wc -c <$1) whole; cmp whole $1", path);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "gzip -1 <disk",
        "xz -0 -T2 --block-size=2M <disk",
        "split -b 2M --filter=zstd disk",
        "qcow | gzip -1",
        "qcow -c | gzip -1",
        "cp --sparse=always disk d; echo hello >README; tar -Sc README d | gzip -1",
        "gzip -1 <disk >d.gz; tar -c d.gz | gzip -1",
        "qemu-img convert -O vmdk -o subformat=streamOptimized disk a.vmdk; openssl sha256 a.vmdk >a.mf; tar -c a.mf a.vmdk"
      })
  void aCompressedImportResumes(String script) {
    byte[] file = make(script);
    var source = ImageSourceBuilder.http(server.url("/file")).checksum(Stores.sha256(file));
    assertResumes(source, fixture.volume(), file, _ -> {});
  }

  @ParameterizedTest
  @ValueSource(ints = {64, 100})
  void aDeviceKeepsNoTraceOfTheSavedState(int mebibytes) {
    Target device = storage.device("device", "truncate -s " + mebibytes + "M $1");
    assertResumes(
        ImageSourceBuilder.http(server.url("/file")), device, make("qcow | gzip -1"), _ -> {});
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip -1", "cat", "artifact"})
  void aRegistryImportResumes(String packing) {
    var registry = new Stores.Registry(server);
    byte[] file;
    if (packing.equals("artifact")) {
      file = make("qcow");
      registry.artifact("latest", fixture, "file");
    } else {
      file = make("mkdir -p root/disk; qcow -c >root/disk/os; tar -C root -c disk | " + packing);
      registry.image("latest", "{}", file, new byte[1024]);
    }
    var source =
        new ImageSourceBuilder(ImageSource.Kind.REGISTRY, "docker://" + server.host() + "/os")
            .insecure()
            .credentials(fixture.mount("login", "accessKeyId", "user", "secretKey", "secret"));
    assertResumes(source, fixture.volume(), file, registry);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTornStateOrAChangedFileOnlyCostsTime(boolean changed) {
    byte[] file = make("gzip -1 <disk");
    Target target = fixture.volume();
    var source = ImageSourceBuilder.http(server.url("/file"));
    server.answer(exchange -> serveUpTo(exchange, file, 0.5));
    fixture.load(source, target).willRetry("NetworkError");
    if (changed) {
      fixture.sh("rm disk");
      fixture.disk("disk", 2);
    } else {
      fixture.sh(
          "echo torn | dd of=$(echo $1/.decant-*/checkpoint) bs=1 seek=9000 conv=notrunc",
          target.volume().path());
    }
    byte[] next = changed ? make("gzip <disk") : file;
    server.answer(exchange -> exchange.file(next));
    fixture.load(source, target).holds(fixture.path("disk"));
  }

  /** Growing it past its first-level table moves that table to the end of the file. */
  private byte[] resized(String filter) {
    return make(
        "qemu-img convert -O qcow2 -o cluster_size=1k disk q; qemu-img resize -q q 66M; "
            + "test $(od -An --endian=big -tu8 -j40 -N8 q) -gt 50000000; "
            + filter
            + " <q");
  }

  /** With 20 MiB of temporary storage. */
  private void assertImports(ImageSourceBuilder source, Target target, String notice) {
    var progress = new Progress();
    Path small = Path.of(storage.mount("small", "-t tmpfs -o size=20M none").path());
    Report report =
        new Worker(small, WorkerFixture.HASTY, progress)
            .run(new Job.Import(source.build(), Job.Content.DISK, target));
    assertThat(report.state()).as("%s", report).isEqualTo(Report.State.SUCCEEDED);
    assertThat(progress.running().message().replaceFirst(" because.*", "")).isEqualTo(notice);
    String path = target.volume().path() + (target.volume().block() ? "" : "/disk.img");
    fixture.sh("cp --sparse=always disk whole; truncate -s $(wc -c <$1) whole; cmp whole $1", path);
  }

  @Test
  void aResizedImageIsSpooledInAVolumeThatBarelyHoldsIt() {
    resized("zstd");
    Target target = storage.filesystem("ext4 -m0 -O^has_journal", 72, 66 * MIB);
    assertImports(
        ImageSourceBuilder.file(fixture.path("file")), target, "Spooling to the target volume");
    assertThat(fixture.sh("ls -A $1", target.volume().path())).isEqualTo("disk.img\nlost+found");
  }

  @Test
  void aResizedImageIsSpooledBehindTheDiskOnADevice() {
    resized("zstd");
    Target device = storage.device("device", "truncate -s 128M $1");
    assertImports(
        ImageSourceBuilder.file(fixture.path("file")), device, "Spooling to the target volume");
  }

  @Test
  void aResizedImageWithAChecksumIsReadByRangesThatMustAgree() {
    byte[] file = resized("cat");
    var source = ImageSourceBuilder.http(server.url("/file")).checksum(Stores.sha256(file));
    server.answer(exchange -> exchange.file(file));
    assertImports(source, storage.device("device", "truncate -s 66M $1"), "");

    byte[] emptied = file.clone();
    int table = (int) ByteBuffer.wrap(file).getLong(40);
    Arrays.fill(emptied, table, table + 64, (byte) 0);
    server.answer(exchange -> exchange.file(exchange.start() == table ? emptied : file));
    fixture.load(source).willRetry("SourceInterrupted", "changed");
  }
}
