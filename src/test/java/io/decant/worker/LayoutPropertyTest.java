package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Job;
import io.decant.worker.support.Images;
import io.decant.worker.support.Lab;
import io.decant.worker.support.Sources;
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
    var lab = new Lab(folder);
    Images.random(lab, kind, seed);
    lab.sh("qemu-img convert -f $1 -O raw image expected; zstd -q -1 image", kind.driver());
    lab.load("image").holds(lab.path("expected"));
    lab.load("image.zst").holds(lab.path("expected"));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 26, 132, 158, 236})
  void damageIsRefusedOrReadAsQemuReadsIt(long seed) throws IOException {
    Fuzz.run(new Lab(folder), seed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"qcow2", "vmdk", "vdi", "vpc", "vhdx"})
  void dataFarIntoALargeDiskLandsInItsPlace(String format) {
    var lab = new Lab(folder);
    lab.sh(
        """
        qemu-img create -q -f $1 image 40G
        qemu-io -t unsafe -f $1 -c 'write -P 1 39G 70k' -c 'write -P 2 4G 4k' -c 'write -P 3 1M 4k' image
        """,
        format);
    Lab.Result result =
        lab.load(Sources.file(lab.path("image")), lab.volume(50L << 30)).succeeded();
    String check =
        "qemu-io -f raw -c 'read -qP 1 39G 70k' -c 'read -qP 2 4G 4k' -c 'read -qP 3 1M 4k' $1; du -k $1 | cut -f1";
    assertThat(Integer.parseInt(lab.sh(check, result.disk().toString()))).isBetween(78, 120);
  }

  @Test
  void anExportWithSeveralGrainTablesIsRead() {
    var lab = new Lab(folder);
    byte[] disk = new byte[70 * Lab.MIB];
    disk[5] = 1;
    disk[69 * Lab.MIB] = 2;
    lab.write("image", Images.exportedVmdk(disk));
    lab.load("image").holds(lab.write("disk", disk));
  }

  @Test
  void aQcow2WhoseTablesMovedToItsEndIsStreamedThroughASpool() {
    var lab = new Lab(folder);
    lab.write("disk", Lab.noise(1, 20 * Lab.MIB));
    lab.sh(
        """
        qemu-img convert -O qcow2 -o cluster_size=4k disk image
        qemu-img resize -q image 3G
        zstd -q -1 image
        """);
    Worker worker = lab.worker();
    var target = lab.volume(4L << 30);
    worker.run(
        new Job.Import(Sources.file(lab.path("image.zst")).build(), Job.Content.DISK, target));
    assertThat(lab.sh("qemu-img compare image $1/disk.img", target.volume().path()))
        .contains("identical");
    assertThat(worker.progress().running().reason()).isEqualTo("Spooling");
    assertThat(folder.toFile().list()).noneMatch(name -> name.contains("spool"));
  }
}
