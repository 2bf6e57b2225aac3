package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Images;
import io.decant.worker.support.Stores;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compression and archives around a disk, and the things that are no disk. */
class WrappersTest {
  @TempDir Path folder;
  private WorkerFixture fixture;
  private Path disk;

  @BeforeEach
  void makeDisk() {
    fixture = new WorkerFixture(folder);
    disk = fixture.disk("disk", 1);
  }

  private WorkerFixture.Result load(String script) {
    fixture.sh("qcow() { qemu-img convert -c -O qcow2 disk q; cat q; }; (" + script + ") >file");
    return fixture.load("file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "gzip <disk",
        "xz -0 <disk",
        "zstd <disk",
        "pzstd -q -c disk",
        "qcow | bzip2",
        "split -b 1500k --filter=gzip disk",
        "split -b 1500k --filter='xz -0' disk",
        "split -b 1500k --filter=zstd disk",
        "split -b 1500k --filter=bzip2 disk",
        "gzip <disk; head -c 700k /dev/zero",
        "gzip <disk; echo signature",
        "zstd --long=27 <disk",
        "xz --lzma2=preset=0,dict=64MiB <disk",
        "echo hello >README; tar -cz README disk",
        "cp --sparse=always disk disk.raw; tar -Scz --format=oldgnu disk.raw",
        "cp --sparse=always disk disk.raw; tar -Sc --format=pax disk.raw",
        "zip -q z.zip disk; cat z.zip",
        "zip -q0 z.zip disk; cat z.zip",
        "zip -q - disk | cat",
        "zip -q -fz -Z bzip2 z.zip disk; cat z.zip",
        "qcow | xz -0 >d.xz; tar -cf t d.xz; zip -q - t | zstd",
        "head -c 4096 disk >._disk; seq 9999 >LICENSE; zip -q - ._disk LICENSE disk | cat"
      })
  void theDiskInsideIsFoundByContent(String script) {
    load(script).holds(disk);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " :: ",
      quoteCharacter = '"',
      textBlock =
          """
      true :: UnsupportedFormat :: empty
      gzip </dev/null :: UnsupportedFormat :: empty
      echo '<!DOCTYPE html><title>Sign in</title>' | gzip :: UnsupportedFormat :: HTML page
      echo '{"error": 1}' :: UnsupportedFormat :: JSON
      qemu-img convert -O qed disk q; cat q :: UnsupportedFormat :: QED
      echo a >notes; tar -c notes :: UnsupportedFormat :: its files are: notes
      zip -q -P x z.zip disk; cat z.zip :: UnsupportedFormat :: encrypted
      cp disk other; tar -c disk other :: SeveralDisks :: disk, other
      cp disk other; tar -cz disk other :: SeveralDisks :: disk, other
      gzip <disk >z; head -c -4 z :: CorruptImage :: truncated
      xz -0 <disk >z; head -c -4 z :: CorruptImage :: truncated
      zstd <disk >z; head -c -2 z :: CorruptImage :: truncated
      bzip2 <disk >z; head -c -4 z :: CorruptImage :: truncated
      tar -cf z disk; head -c 5M z :: CorruptImage :: truncated
      zip -q z.zip disk; head -c 200k z.zip :: CorruptImage :: truncated
      qcow >z; head -c 500k z :: CorruptImage :: truncated
      qcow | gzip >z; head -c -8 z; printf 12345678 :: CorruptImage :: checksum
      zip -q0 z.zip disk; head -c 1M z.zip; printf x; tail -c +1048578 z.zip :: CorruptImage :: checksum
      gzip <disk; cat disk :: CorruptImage :: something else follows
      cat disk | zstd --long=30 :: LimitExceeded :: 128 MiB
      xz --lzma2=preset=0,dict=192MiB <disk :: LimitExceeded :: 128 MiB
      cat disk | gzip | gzip | gzip | gzip | gzip | gzip | gzip :: LimitExceeded :: wrapped more than 6
      touch e; for i in {0..10000}; do echo e; done | tar -c --hard-dereference -T - :: LimitExceeded :: 10000 entries
      """)
  void anythingElseIsRefusedByName(String script, String reason, String words) {
    load(script).failed(reason, words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " :: ",
      textBlock =
          """
      qemu-img create -q -f qcow2 -b $PWD/disk -F raw image :: backing file
      qemu-img create -q -f qcow2 -o data_file=$PWD/data image 1M :: external file
      qemu-img create -q -f vmdk -o subformat=monolithicFlat image 1M :: VMDK descriptor
      qemu-img convert -O vmdk disk base; qemu-img create -q -f vmdk -b $PWD/base -F vmdk image :: parent
      qemu-img create -q -f vmdk -o subformat=twoGbMaxExtentSparse x.vmdk 1M; mv x-s001.vmdk image :: split
      """)
  void anImageThatNamesAnotherFileIsRefused(String script, String words) {
    fixture.sh(script);
    fixture.load("image").failed("UnsupportedFormat", words);
  }

  @ParameterizedTest
  @CsvSource({
    "qcow2, 35, 1, encrypted",
    "qcow2, 79, 2, corrupt",
    "qcow2, 24, 127, larger than 32 MiB",
    "vdi, 440, 1, parent",
    "vpc, 63, 4, parent",
    "vhdx, 3211268, 2, parent"
  })
  void aHeaderThatAsksForTooMuchIsRefused(String format, int offset, byte value, String words) {
    fixture.sh("qemu-img convert -O $1 disk image", format);
    byte[] image = fixture.read("image");
    image[offset] = value;
    fixture.write("image", image);
    Report report = fixture.load("image").report();
    assertThat(report.state()).isEqualTo(Report.State.FAILED);
    assertThat(report.message()).contains(words);
  }

  @Test
  void aTarEntryWithEndlessHeadersIsRefused() throws IOException {
    try (var tar = new TarArchiveOutputStream(Files.newOutputStream(fixture.path("file")))) {
      var entry = new TarArchiveEntry("disk");
      entry.addPaxHeader("comment", "x".repeat(5 * WorkerFixture.MIB));
      tar.putArchiveEntry(entry);
      tar.closeArchiveEntry();
    }
    fixture.load("file").failed("LimitExceeded", "4 MiB of headers");
  }

  @ParameterizedTest
  @ValueSource(strings = {"vm.ovf vm.mf a.vmdk vm.nvram", "vm.ovf a.vmdk vm.mf"})
  void anOvaIsCheckedAgainstItsManifest(String order) {
    fixture.write("a.vmdk", Images.exportedVmdk(fixture.read("disk")));
    String pack =
        "echo '<Envelope/>' >vm.ovf; head -c 8k disk >vm.nvram; printf 'SHA256(a.vmdk)= %s\\r\\n' $(sha256sum <$1 | cut -c-64) >vm.mf; tar -cf vm.ova $2";
    fixture.sh(pack, "a.vmdk", order);
    fixture.load("vm.ova").holds(disk);
    fixture.sh(pack, "disk", order);
    fixture.load("vm.ova").failed("ChecksumError", "a.vmdk", Stores.sha256(fixture.read("disk")));
  }

  @Test
  void oneOfSeveralDisksCanBeSelected() {
    Path second = fixture.disk("disks/second", 2);
    fixture.sh("tar -czf file ./disk ./disks");
    fixture.load(ImageSourceBuilder.file(fixture.path("file")).member("second\n")).holds(second);
    fixture
        .load(ImageSourceBuilder.file(fixture.path("file")).member("disks/second"))
        .holds(second);
    fixture
        .load(ImageSourceBuilder.file(fixture.path("file")).member("third"))
        .failed("UnsupportedFormat", "third", "disk, disks/second");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cat disk", "qcow", "qcow | gzip", "gzip <disk", "tar -cz disk"})
  void aDiskIsMeasuredAndRefusedIfItCannotFit(String script) {
    load(script).succeeded();
    ImageSourceBuilder file = ImageSourceBuilder.file(fixture.path("file"));
    assertThat(fixture.worker().run(new Job.MeasureImage(file.build())).virtualSize())
        .isEqualTo(6 * WorkerFixture.MIB);
    fixture.load(file, fixture.volume(5 * WorkerFixture.MIB)).failed("TooSmall", "6Mi", "5Mi");
  }
}
