package io.decant.worker;

import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.LoopStorage;
import io.decant.worker.support.TransferRunner;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A device that holds a signature is compared with the image, and never written. Needs root. */
class FilledDeviceSystemTest {
  private static final String REFUSAL =
      "the device already holds an XFS filesystem, and replacing it was not asked for";

  enum Way {
    RAW,
    QCOW2,
    GZIP,
    UPLOAD,
    ONE_POD,
    TWO_PODS
  }

  @TempDir Path folder;
  private WorkerFixture fixture;
  private LoopStorage storage;
  private Target device;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
    storage = new LoopStorage(fixture);
    fixture.disk("source/disk.img", 1);
    fixture.sh(
        """
        printf XFSB 1<>source/disk.img; printf odd >>source/disk.img
        cp --sparse=always source/disk.img raw; cp --sparse=always raw source/disk.img
        qemu-img convert -c -O qcow2 raw qcow2; gzip -k raw
        """);
    device = storage.device("device", "truncate -s 8389120 $1");
  }

  @AfterEach
  void release() {
    storage.close();
  }

  private WorkerFixture.Result fill(Way way) throws IOException {
    var source = new Volume(fixture.path("source").toString(), false);
    return switch (way) {
      case RAW -> fixture.load(ImageSourceBuilder.file(fixture.path("raw")), device);
      case QCOW2 -> fixture.load(ImageSourceBuilder.file(fixture.path("qcow2")), device);
      case GZIP -> fixture.load(ImageSourceBuilder.file(fixture.path("raw.gz")), device);
      case UPLOAD -> new TransferRunner(fixture).upload(fixture.read("qcow2"), device);
      case ONE_POD, TWO_PODS ->
          new TransferRunner(fixture).copy(way == Way.TWO_PODS, source, device);
    };
  }

  /** The time of the file behind the device shows even a write of the same bytes. */
  private String state() {
    return fixture.sh("sync $1; stat -c %z device; cksum <$1", device.volume().path());
  }

  private void put(int offset, byte value) {
    fixture.write("byte", new byte[] {value});
    fixture.sh("dd if=byte of=$1 bs=1 seek=$2 status=none", device.volume().path(), "" + offset);
  }

  @ParameterizedTest
  @EnumSource
  void onlyExactlyTheImageCountsAsFilled(Way way) throws IOException {
    fill(way).succeeded();
    assertThat(fixture.read(device.volume().path())).startsWith(fixture.read("raw"));
    String filled = state();
    fill(way).succeeded();
    assertThat(state()).isEqualTo(filled);

    byte[] bytes = fixture.read(device.volume().path());
    // In data, in a hole, in the image's last sector, beyond the image, and in the last byte.
    for (int offset : new int[] {1000, 2 * MIB, 6 * MIB + 3, 7 * MIB, bytes.length - 1}) {
      put(offset, (byte) ~bytes[offset]);
      String before = state();
      fill(way).failed("TargetNotEmpty", REFUSAL);
      assertThat(state()).isEqualTo(before);
      put(offset, bytes[offset]);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ONE_POD", "TWO_PODS"})
  void filesThatADeviceCannotTakeDrawAWarning(Way way) throws IOException {
    fixture.sh("mkdir source/lost+found");
    assertThat(fill(way).succeeded().report().reason()).isEmpty();

    fixture.sh("echo state >source/nvram");
    assertThat(fill(way).succeeded().report().reason()).isEqualTo("FilesNotCopied");
  }

  @Test
  void anEqualImageMustStillMeetItsChecksum() throws IOException {
    fill(Way.RAW).succeeded();
    ImageSourceBuilder source = ImageSourceBuilder.file(fixture.path("raw"));
    fixture.load(source.checksum("md5:" + "0".repeat(32)), device).failed("ChecksumError");
    fixture
        .load(source.checksum("md5:" + fixture.sh("md5sum <raw | cut -c-32")), device)
        .succeeded();
  }

  @Test
  void anImageThatIsLargerThanTheDeviceIsADifference() throws IOException {
    fill(Way.RAW).succeeded();
    fixture.sh("truncate -s 16M raw");
    fill(Way.RAW).failed("TargetNotEmpty", REFUSAL);
  }
}
