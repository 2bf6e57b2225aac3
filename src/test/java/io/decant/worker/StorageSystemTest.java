package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.protocol.Wire;
import io.decant.worker.support.Daemon;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Installation;
import io.decant.worker.support.LoopStorage;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real block devices and filesystems, an unprivileged worker, and bounded memory. Needs root. */
class StorageSystemTest {
  private static final String AS_WORKER = "setpriv --reuid 107 --regid 107 --clear-groups";

  @TempDir Path folder;
  private WorkerFixture fixture;
  private LoopStorage storage;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
    storage = new LoopStorage(fixture);
  }

  @AfterEach
  void release() {
    storage.close();
  }

  private long allocated(String file) {
    return Long.parseLong(fixture.sh("stat -c %b $1", file)) * 512;
  }

  private void assertStartsWith(String path, Path expected) {
    assertThat(fixture.sh("cmp -n $(stat -c %s $2) $1 $2 && echo equal", path, expected.toString()))
        .isEqualTo("equal");
  }

  @Test
  void holesReadAsZeroOnAUsedDeviceAndStayThinThroughEveryKindOfClone() {
    Path disk = fixture.disk("disk", 1);
    fixture.sh(
        "truncate -s 63M disk; head -c 1M disk >>disk.end; cat disk.end >>disk; qemu-img convert -O qcow2 disk image");
    Target used = storage.device("used", "head -c 64M /dev/zero | tr '\\0' '\\377' >$1");
    fixture.load(ImageSourceBuilder.file(fixture.path("image")), used).succeeded();
    assertStartsWith(used.volume().path(), disk);

    Target files = fixture.volume();
    fixture.run(new Job.Copy(used.volume(), files, false), files).holds(disk);
    Target larger = storage.device("larger", "truncate -s 4G $1");
    fixture.run(new Job.Copy(files.volume(), larger, false), larger).succeeded();
    assertStartsWith(larger.volume().path(), disk);
    assertThat(List.of("used", "larger", files.volume().path() + "/disk.img"))
        .allMatch(file -> allocated(file) < 3 * WorkerFixture.MIB);
  }

  @Test
  void aFullDiskResumesAndFitsItsDeviceToTheLastByte() throws IOException {
    byte[] iso = WorkerFixture.noise(1, 40 * WorkerFixture.MIB);
    Target device = storage.device("device", "truncate -s 40M $1");
    try (var server =
        new ImageServer().answer(exchange -> exchange.fileUpTo(iso, 30 * WorkerFixture.MIB))) {
      fixture.load(ImageSourceBuilder.http(server.url("/")), device).willRetry("NetworkError");
      server.answer(exchange -> exchange.file(iso));
      fixture.load(ImageSourceBuilder.http(server.url("/")), device).succeeded();
      assertThat(server.requests().getLast().start()).isGreaterThan(25 * WorkerFixture.MIB);
    }
    assertStartsWith(device.volume().path(), fixture.write("iso", iso));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCutCopyBetweenDevicesResumesUnlessTheSourceChanged(boolean changed) throws IOException {
    fixture.write("from", WorkerFixture.noise(1, 40 * WorkerFixture.MIB));
    Volume from = storage.device("from", "true").volume();
    Target to = storage.device("to", "truncate -s 40M $1");
    String link = fixture.mount("link", "key", "ab".repeat(32), "peer", "127.0.0.1");
    int port = Daemon.freePort();
    int relay = Daemon.freePort();
    // The relay passes 30 MiB on each connection, which is enough only for a copy that resumes.
    try (var _ =
        new Daemon(
            fixture,
            "127.0.0.1",
            relay,
            "exec socat TCP-LISTEN:%d,bind=127.0.0.1,fork,readbytes=%d TCP:127.0.0.1:%d"
                .formatted(relay, 30 * WorkerFixture.MIB, port))) {
      Supplier<Report> attempt =
          () -> {
            var received =
                CompletableFuture.supplyAsync(
                    () -> fixture.worker().run(new Job.Receive(to, port, link + "/key", false)));
            Await.until("the receiver", () -> Daemon.listens("127.0.0.1", port));
            fixture.worker().run(new Job.Send(from, link + "/peer", relay, link + "/key"));
            return received.join();
          };
      assertThat(attempt.get().state()).isEqualTo(Report.State.RETRY);
      if (changed) {
        fixture.sh("echo change | dd of=$1 conv=fsync status=none", from.path());
        assertThat(attempt.get().reason()).isEqualTo("CloneSourceChanged");
        assertThat(attempt.get().state()).isEqualTo(Report.State.RETRY);
      }
      assertThat(attempt.get().state()).isEqualTo(Report.State.SUCCEEDED);
    }
    assertStartsWith(to.volume().path(), fixture.path("from"));
  }

  @Test
  void aDeviceWithAFilesystemIsLeftAlone() {
    Target device = storage.device("device", "truncate -s 16M $1; mkfs.ext4 -q $1; cp $1 before");
    fixture
        .load(ImageSourceBuilder.file(fixture.disk("disk", 1)), device)
        .failed("TargetNotEmpty", "ext filesystem");
    fixture
        .load(new ImageSourceBuilder(ImageSource.Kind.BLANK, ""), device)
        .failed("TargetNotEmpty");
    assertStartsWith(device.volume().path(), fixture.path("before"));
  }

  @ParameterizedTest
  @CsvSource({"ext4, 64", "ext4, 512", "ext4, 5120", "xfs, 512", "xfs, 5120"})
  void aBlankDiskHasExactlyTheSizeAskedFor(String type, long mebibytes) {
    Target target =
        storage.filesystem(type, (long) Math.ceil(mebibytes * 1.06), mebibytes * WorkerFixture.MIB);
    assertThat(
            fixture
                .load(new ImageSourceBuilder(ImageSource.Kind.BLANK, ""), target)
                .succeeded()
                .disk())
        .hasSize(mebibytes * WorkerFixture.MIB);
  }

  @Test
  void aRealLackOfSpaceIsFinalAndGivesBothSizes() {
    Path disk = fixture.write("disk", WorkerFixture.noise(1, 16 * WorkerFixture.MIB));
    fixture
        .load(ImageSourceBuilder.file(disk), storage.filesystem("ext4", 16, 16 * WorkerFixture.MIB))
        .failed("TooSmall", "needs up to 16Mi", "volume of 16Mi");

    var preallocated =
        new Target(
            storage.filesystem("ext4", 16, 0).volume(),
            "t",
            "t",
            false,
            16 * WorkerFixture.MIB,
            0.06,
            15 * WorkerFixture.MIB,
            true);
    fixture
        .load(new ImageSourceBuilder(ImageSource.Kind.BLANK, ""), preallocated)
        .failed("TooSmall", "needs up to 15Mi");
  }

  @Test
  void aCopyWithinXfsSharesItsExtents() {
    Path root = Path.of(storage.filesystem("xfs", 400, 0).volume().path());
    Path disk = fixture.disk(root + "/from/disk.img", 1);
    var into = new Volume(fixture.sh("mkdir $1/to; echo $1/to", root.toString()), false);
    var to = new Target(into, "t", "t", false, 0, 0, 0, false);
    fixture.run(new Job.Copy(new Volume(root + "/from", false), to, false), to).holds(disk);
    assertThat(fixture.sh("filefrag -v $1/to/disk.img", root.toString())).contains("shared");
  }

  @Test
  void anUnprivilegedWorkerSucceedsOrSaysWhatItLacks() {
    var worker = new Installation(fixture);
    ImageSource image = ImageSourceBuilder.file(fixture.disk("disk", 1)).build();
    Target device = storage.device("device", "truncate -s 16M $1");
    worker
        .run(AS_WORKER, new Job.Import(image, Job.Content.DISK, device), device)
        .failed("PermissionDenied", "device_ownership_from_security_context");

    Target first = storage.filesystem("ext4", 32, 1);
    Target second = storage.filesystem("ext4", 32, 1);
    var load = new Job.Import(image, Job.Content.DISK, first);
    worker.run(AS_WORKER, load, first).failed("PermissionDenied", "uid 107", "owner 0:0", "0755");
    fixture.sh("chgrp 107 $1 $2; chmod 2775 $1 $2", first.volume().path(), second.volume().path());
    worker.run(AS_WORKER, load, first).succeeded();
    Path copied =
        worker
            .run(AS_WORKER, new Job.Copy(first.volume(), second, false), second)
            .succeeded()
            .disk();
    assertThat(copied).hasSameBinaryContentAs(fixture.path("disk"));
    assertThat(fixture.sh("stat -c %u,%a $1/*", second.volume().path()))
        .isEqualTo("107,660\n0,700");

    fixture.sh(
        "install -d -o 999 -m 700 $1/database; echo row >$1/database/table", first.volume().path());
    Target third = fixture.volume();
    fixture.sh("chown 107 $1", third.volume().path());
    worker
        .run(AS_WORKER, new Job.Copy(first.volume(), third, false), third)
        .failed("UnreadableFile", "database");
    fixture.run(new Job.Copy(first.volume(), third, true), third).succeeded();
    assertThat(fixture.sh("stat -c %u,%a $1/database", third.volume().path()))
        .isEqualTo("999,2700");
  }

  /** A function that runs a command, which must succeed, and prints its peak memory in KiB. */
  private static final String PEAK =
      """
      peak() {
        "$@" >/dev/null 2>&1 &
        while now=$(grep -s VmHWM /proc/$!/status); do last=${now//[^0-9]/}; sleep 0.1; done
        wait $!; echo "$last"
      }
      """;

  @Test
  void eightGibibytesNeedNoMoreMemoryThanTheLimitAllows() {
    var worker = new Installation(fixture);
    fixture.disk("part", 1);
    fixture.sh(
        "truncate -s 32M part; zstd -q part; for i in {1..256}; do cat part.zst; done >image");
    assertThat(Long.parseLong(worker.sh(PEAK + "peak decant-worker image out")))
        .isLessThan(160 << 10);
    assertThat(fixture.sh("stat -c %s out; tail -c 32M out | cmp - part"))
        .isEqualTo(Long.toString(8L << 30));
  }

  @Test
  void manySmallFilesCrossALinkThatDropsWhenIdle() throws IOException {
    var worker = new Installation(fixture);
    Target target = storage.filesystem("ext4", 1024, 0);
    fixture.sh(
        "mkdir tree; cd tree; for d in {1..20}; do mkdir $d; seq 1000 | split -a 3 -l 1 - $d/; done");
    String link = fixture.mount("link", "key", "ab".repeat(32), "peer", "127.0.0.1");
    int port = Daemon.freePort();
    int relay = Daemon.freePort();
    try (var _ =
        new Daemon(
            fixture,
            "127.0.0.1",
            relay,
            "exec socat -T 5 TCP-LISTEN:%d,bind=127.0.0.1,fork TCP:127.0.0.1:%d"
                .formatted(relay, port))) {
      String peaks =
          worker.sh(
              PEAK
                  + """
          DECANT_JOB=$1 peak decant-worker & receiver=$!
          until ss -ltn | grep -q ":$3 "; do kill -0 $receiver; sleep 0.1; done
          DECANT_JOB=$2 peak decant-worker; wait $receiver
          """,
              Wire.encode(new Job.Receive(target, port, link + "/key", false)),
              Wire.encode(
                  new Job.Send(
                      new Volume(fixture.path("tree").toString(), false),
                      link + "/peer",
                      relay,
                      link + "/key")),
              Integer.toString(port));
      assertThat(peaks.lines().map(Long::parseLong))
          .hasSize(2)
          .allMatch(kibibytes -> kibibytes < 160 << 10);
    }
    assertThat(fixture.listing(Path.of(target.volume().path())))
        .isEqualTo(fixture.listing(fixture.path("tree")));
  }

  @Test
  void anElasticFileServersVolumeIsEmptyAndHasRoom() {
    Volume volume =
        storage.mount("elastic", "-t tmpfs -o size=" + (Long.MAX_VALUE - 4095) + " none");
    fixture.sh("mkdir -p elastic/.snapshot/hourly; echo old >elastic/.snapshot/hourly/file");
    Path disk = fixture.disk("disk", 1);
    fixture.sh("tar -czf archive disk");
    var target = new Target(volume, "t", "t", false, 1L << 30, 0, 1, false);
    ImageSource archive = ImageSourceBuilder.file(fixture.path("archive")).build();
    fixture.run(new Job.Import(archive, Job.Content.ARCHIVE, target), target).succeeded();
    fixture.sh("mv elastic/disk elastic/disk.img; test -f elastic/.snapshot/hourly/file");

    Target copy = fixture.volume();
    fixture.run(new Job.Copy(volume, copy, false), copy).holds(disk);
  }
}
