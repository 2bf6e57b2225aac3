package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Job;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Images;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded images of every format that the worker parses itself, against {@code qemu-img}. */
class LayoutPropertyTest {
  @TempDir Path folder;

  static Stream<Arguments> images() {
    return Stream.of(Images.Kind.values())
        .flatMap(
            kind ->
                LongStream.range(0, kind == Images.Kind.QCOW2 ? 40 : 8)
                    .mapToObj(seed -> Arguments.of(kind, seed)));
  }

  @ParameterizedTest
  @MethodSource("images")
  void aFileAndAStreamBothGiveWhatQemuGives(Images.Kind kind, long seed) {
    var fixture = new WorkerFixture(folder);
    Images.random(fixture, kind, seed);
    fixture.sh("qemu-img convert -f $1 -O raw image expected; zstd -q -1 image", kind.driver());
    fixture.load("image").holds(fixture.path("expected"));
    fixture.load("image.zst").holds(fixture.path("expected"));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 26, 132, 158, 236})
  void damageIsRefusedOrReadAsQemuReadsIt(long seed) throws IOException {
    Fuzz.run(new WorkerFixture(folder), seed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"qcow2", "vmdk", "vdi", "vpc", "vhdx"})
  void dataFarIntoALargeDiskLandsInItsPlace(String format) {
    var fixture = new WorkerFixture(folder);
    fixture.sh(
        """
        qemu-img create -q -f $1 image 40G
        qemu-io -t unsafe -f $1 -c 'write -P 1 39G 70k' -c 'write -P 2 4G 4k' -c 'write -P 3 1M 4k' image
        """,
        format);
    WorkerFixture.Result result =
        fixture
            .load(ImageSourceBuilder.file(fixture.path("image")), fixture.volume(50L << 30))
            .succeeded();
    String check =
        "qemu-io -f raw -c 'read -qP 1 39G 70k' -c 'read -qP 2 4G 4k' -c 'read -qP 3 1M 4k' $1; du -k $1 | cut -f1";
    assertThat(Integer.parseInt(fixture.sh(check, result.disk().toString()))).isBetween(78, 120);
  }

  @Test
  void anExportWithSeveralGrainTablesIsRead() {
    var fixture = new WorkerFixture(folder);
    byte[] disk = new byte[70 * WorkerFixture.MIB];
    disk[5] = 1;
    disk[69 * WorkerFixture.MIB] = 2;
    fixture.write("image", Images.exportedVmdk(disk));
    fixture.load("image").holds(fixture.write("disk", disk));
  }

  @Test
  void aQcow2WhoseTablesMovedToItsEndIsStreamedThroughASpool() {
    var fixture = new WorkerFixture(folder);
    fixture.write("disk", WorkerFixture.noise(1, 20 * WorkerFixture.MIB));
    fixture.sh(
        """
        qemu-img convert -O qcow2 -o cluster_size=4k disk image
        qemu-img resize -q image 3G
        zstd -q -1 image
        """);
    Worker worker = fixture.worker();
    var target = fixture.volume(4L << 30);
    worker.run(
        new Job.Import(
            ImageSourceBuilder.file(fixture.path("image.zst")).build(), Job.Content.DISK, target));
    assertThat(fixture.sh("qemu-img compare image $1/disk.img", target.volume().path()))
        .contains("identical");
    assertThat(worker.progress().running().reason()).isEqualTo("Spooling");
    assertThat(folder.toFile().list()).noneMatch(name -> name.contains("spool"));
  }
}
