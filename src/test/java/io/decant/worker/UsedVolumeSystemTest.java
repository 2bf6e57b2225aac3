package io.decant.worker;

import static io.decant.worker.support.Targets.attempt;
import static io.decant.worker.support.Targets.ofAnotherClaim;
import static io.decant.worker.support.Targets.replacing;
import static io.decant.worker.support.WorkerFixture.MIB;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.LoopStorage;
import io.decant.worker.support.TransferRunner;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is left of a volume's older content, be it data or unfinished work. Needs root. */
class UsedVolumeSystemTest {
  private static final int SIZE = 40 * MIB;

  private final ImageSourceBuilder blank = new ImageSourceBuilder(ImageSource.Kind.BLANK, "");
  private final byte[] old =
      ByteBuffer.wrap(WorkerFixture.noise(1, SIZE)).put("XFSB".getBytes(US_ASCII)).array();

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

  /** A loop device can punch holes only if the filesystem behind it can, and ramfs cannot. */
  private Target device(boolean punches, byte[] content) {
    if (!punches) {
      storage.mount("backing", "-t ramfs none");
    }
    fixture.write("backing/device", content);
    return storage.device("backing/device", "true");
  }

  private void assertHolds(Target device, byte[] thenZeros) {
    assertThat(
            Arrays.mismatch(fixture.read(device.volume().path()), Arrays.copyOf(thenZeros, SIZE)))
        .as("the first differing byte")
        .isEqualTo(-1);
  }

  @Test
  void unfinishedWorkOnADeviceIsDiscardedOnlyForItsOwnClaim() throws IOException {
    Target device = device(true, new byte[SIZE]);
    new TransferRunner(fixture).cutImport(old, attempt(device, device.owner()));
    ImageSourceBuilder disk = ImageSourceBuilder.file(fixture.disk("disk", 2));
    fixture.load(disk, ofAnotherClaim(device)).failed("TargetNotEmpty");
    fixture.load(disk, attempt(device, "claim-next")).succeeded();
    assertHolds(device, fixture.read("disk"));
  }

  @Test
  void aCopyBetweenDevicesResumesFromTheFirstReleasesCheckpoint() throws IOException {
    String page =
        """
        decant-checkpoint 5d41402abc4b2a76b9719d911017c592
        1 503cd6fbb3bb97cf {"source":"41943040#55a4f128ff8e0a4d","position":31457280,"doneBytes":31457280,"zeroedTo":41938944,"digest":""}
        """;
    byte[] disk = WorkerFixture.noise(1, SIZE);
    fixture.write("from", disk);
    Volume source = storage.device("from", "true").volume();
    ByteBuffer half = ByteBuffer.allocate(SIZE).put(disk, 0, 30 * MIB);
    Target device = device(true, half.put(SIZE - 4096, page.getBytes(US_ASCII)).array());
    var progress = new Progress();
    new TransferRunner(fixture)
        .copy(false, source, attempt(device, "5d41402abc4b2a76b9719d911017c592"), progress)
        .succeeded();
    assertHolds(device, disk);
    assertThat(progress.running().message()).isEqualTo("Resuming from byte 31457280");
  }

  @Test
  void theSpaceOfUnfinishedWorkCountsAsFree() throws IOException {
    Target target = storage.filesystem("ext4", 64, 0);
    new TransferRunner(fixture).cutImport(old, target);
    Path disk = fixture.write("disk", WorkerFixture.noise(2, SIZE));
    Path filled =
        fixture
            .load(ImageSourceBuilder.file(disk), attempt(target, "claim-next"))
            .succeeded()
            .disk();
    assertThat(Arrays.mismatch(fixture.read(filled.toString()), fixture.read("disk")))
        .isEqualTo(SIZE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBlankThatReplacesGivesZerosOverTheWholeDevice(boolean punches) {
    Target device = device(punches, old);
    fixture.load(blank, replacing(device)).succeeded();
    assertHolds(device, new byte[0]);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSmallerImageThatReplacesLeavesNothingOfTheLarger(boolean punches) {
    Target device = device(punches, old);
    fixture.load(ImageSourceBuilder.file(fixture.disk("disk", 2)), replacing(device)).succeeded();
    assertHolds(device, fixture.read("disk"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingIsLeftOfUnfinishedWork(boolean thenBlank) throws IOException {
    Target device = device(false, new byte[SIZE]);
    new TransferRunner(fixture).cutImport(old, device);
    ImageSourceBuilder next = thenBlank ? blank : ImageSourceBuilder.file(fixture.disk("disk", 2));
    fixture.load(next, attempt(device, "claim-next")).succeeded();
    assertHolds(device, thenBlank ? new byte[0] : fixture.read("disk"));
  }

  @Test
  void aBlankLeavesAnyOtherDeviceAsItIs() {
    byte[] unknown = WorkerFixture.noise(3, SIZE);
    Target device = device(true, unknown);
    fixture.load(blank, device).succeeded();
    assertHolds(device, unknown);
  }

  @Test
  void aBlankThatReplacesEmptiesAFilesystemVolume() {
    Target target = storage.filesystem("ext4", 64, 8 * MIB);
    fixture.write(target.volume().path() + "/disk.img", old);
    fixture.sh("cd $1; rmdir lost+found; mkdir notes", target.volume().path());
    fixture.load(blank, replacing(target)).holds(fixture.write("zeros", new byte[8 * MIB]));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeviceThatIsNotReplacedIsClearedOnlyUnderTheDisk(boolean punches) {
    byte[] unknown = WorkerFixture.noise(3, SIZE);
    Target device = device(punches, unknown);
    fixture.load(ImageSourceBuilder.file(fixture.disk("disk", 2)), device).succeeded();
    byte[] expected = Arrays.copyOf(fixture.read("disk"), SIZE);
    System.arraycopy(unknown, 16 * MIB, expected, 16 * MIB, SIZE - 17 * MIB - 4096);
    assertHolds(device, expected);
  }
}
