package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.worker.io.StreamSource;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.WorkerFixture;
import io.decant.worker.unwrap.Unwrapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipMethod;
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
        "tar --format=v7 -cz disk",
        "tar -c -V label disk",
        "mkdir vm; mv disk vm; tar -c --listed-incremental=state vm; mv vm/disk .",
        "cp --sparse=always disk disk.raw; tar -Sc --format=pax --sparse-version=0.0 disk.raw",
        "cp --sparse=always disk disk.raw; tar -Sc --format=pax --sparse-version=0.1 disk.raw",
        "zip -q -s 64m z.zip disk; cat z.zip",
        "zip -q0 - disk | cat",
        "zip -q0 -fz - disk | cat",
        ": >vm.vmsd; seq 999 >a.log; zip -q - a.log vm.vmsd disk | cat",
        "zip -q0 - disk | cat >in.zip; zip -q0 - in.zip | cat",
        "seq 400000 >vmware; gzip <vmware >vmware-1.log.gz; cp disk vm.vmem; cp /bin/bash tool; tar -cz vm* tool disk",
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
      seq 99999 :: UnsupportedFormat :: text
      cat /bin/bash :: UnsupportedFormat :: ELF
      cp /bin/bash tool; tar -cz tool :: UnsupportedFormat :: its files are: tool
      lz4 -q -l -c disk :: UnsupportedFormat :: LZ4
      lz4 -q -c disk :: UnsupportedFormat :: LZ4
      xz -F lzma <disk :: UnsupportedFormat :: LZMA
      bsdtar -cZf - disk :: UnsupportedFormat :: compress
      bsdtar -cf - --format=newc disk :: UnsupportedFormat :: cpio
      bsdtar -cf z --format=7zip disk; cat z :: UnsupportedFormat :: 7-zip
      printf 'EVF\\t\\r\\n\\377\\0\\1'; cat disk :: UnsupportedFormat :: EnCase
      printf '\\276\\272\\376\\312\\0\\0\\0\\0'; cat disk :: UnsupportedFormat :: ESXi snapshot
      printf 'QEVM\\0\\0\\0\\3'; cat disk :: UnsupportedFormat :: QEMU suspend
      cat disk; printf 'koly\\0\\0\\0\\4'; head -c 504 /dev/zero :: UnsupportedFormat :: DMG
      head -c 700 disk; zip -q - disk | cat :: UnsupportedFormat :: zip archive behind
      zip -q0 - disk | cat >z; head -c 1M z; printf x; tail -c +1048578 z :: CorruptImage :: checksum
      tar -cM -L 4M -f one -f two disk; cat two :: UnsupportedFormat :: several volumes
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

  @Test
  void aZipEntryMayBeInZstd() throws IOException {
    fixture.sh("zstd -q disk");
    try (var zip = new ZipArchiveOutputStream(fixture.path("file"))) {
      var entry = new ZipArchiveEntry("disk");
      var crc = new CRC32();
      crc.update(fixture.read("disk"));
      entry.setMethod(ZipMethod.ZSTD.getCode());
      entry.setCrc(crc.getValue());
      entry.setSize(Files.size(disk));
      entry.setCompressedSize(Files.size(fixture.path("disk.zst")));
      zip.addRawArchiveEntry(entry, new ByteArrayInputStream(fixture.read("disk.zst")));
    }
    fixture.load("file").holds(disk);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " :: ",
      textBlock =
          """
      true :: UnrecognisedContent
      head -c 6M /dev/zero | tr '\\0' a >disk :: UnrecognisedContent
      printf DEADBEEF%.0s {1..131072} >disk :: UnrecognisedContent
      mkfs.ext4 -qF disk :: none
      mkfs.minix disk :: none
      mkswap -q disk :: none
      printf 'CD001' | dd of=disk bs=1 seek=32769 conv=notrunc status=none :: none
      """)
  void aRawDiskWithNoSignatureIsImportedWithAWarning(String script, String warning) {
    fixture.sh(script);
    WorkerFixture.Result result = load("gzip <disk");
    result.holds(disk);
    assertThat(result.report().reason()).isEqualTo(warning.replace("none", ""));
  }

  /** An encrypted disk is random from its first byte. */
  @Test
  void randomBytesAreNotTakenForAnotherType() throws IOException {
    for (int seed = 0; seed < 1000; seed++) {
      var start = new ByteArrayInputStream(WorkerFixture.noise(seed, 4096));
      assertThat(Unwrapper.couldHoldDisk("disk", new StreamSource(start, 4096)))
          .as("seed %d", seed)
          .isTrue();
    }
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
