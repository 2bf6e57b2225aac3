package io.decant.worker;

import static io.decant.worker.support.Targets.attempt;
import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.status.Progress;
import io.decant.worker.support.LoopStorage;
import io.decant.worker.support.TransferRunner;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources that are written while they are copied. Needs root. */
class ChangingSourceSystemTest {
  private static final String CHANGED = "CloneSourceChanged";

  /** Writes near both ends of a 40 MiB disk, and puts its time back. */
  private static final String REWRITE =
      """
      time=$(stat -c %y $1)
      for at in 1 39; do echo $RANDOM | dd of=$1 bs=1M seek=$at conv=notrunc,fsync status=none; done
      touch -d "$time" $1
      """;

  @TempDir Path folder;
  private WorkerFixture fixture;
  private LoopStorage storage;
  private TransferRunner transfers;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
    storage = new LoopStorage(fixture);
    transfers = new TransferRunner(fixture);
  }

  @AfterEach
  void release() {
    storage.close();
  }

  /** Runs the action once, in the reading thread, when this many bytes have been read. */
  private static Progress after(long bytes, Runnable action) {
    return new Progress() {
      private boolean ran;

      @Override
      public synchronized void advance(long more) {
        super.advance(more);
        if (!ran && done() >= bytes) {
          ran = true;
          action.run();
        }
      }
    };
  }

  private static void kill() {
    throw new UncheckedIOException(new InterruptedIOException());
  }

  /** A filesystem of its own keeps a copy from being a reflink. */
  private Volume diskVolume(boolean block) {
    if (block) {
      fixture.write("from", WorkerFixture.noise(1, 40 * MIB));
      return storage.device("from", "true").volume();
    }
    Volume volume = storage.filesystem("ext4", 64, 0).volume();
    fixture.write(diskOf(volume), WorkerFixture.noise(1, 40 * MIB));
    return volume;
  }

  private static String diskOf(Volume volume) {
    return volume.block() ? volume.path() : volume.path() + "/disk.img";
  }

  private void assertCopies(boolean twoPods, Volume source, Target target) throws IOException {
    transfers.copy(twoPods, source, target).succeeded();
    assertThat(Path.of(diskOf(target.volume()))).hasSameBinaryContentAs(Path.of(diskOf(source)));
  }

  static Stream<Arguments> changesToATree() {
    return Stream.of(
            "for f in d/*; do touch -r $f ../time; echo new 1<>$f; touch -r ../time $f; done",
            "echo more | tee -a d/* >/dev/null",
            "truncate -s 1 d/*",
            "touch added d/added",
            "rm d/*",
            "rm -r d",
            "for f in d/*; do mv $f $f.renamed; done",
            "chmod 600 d/*")
        .flatMap(script -> Stream.of(Arguments.of(false, script), Arguments.of(true, script)));
  }

  @ParameterizedTest
  @MethodSource("changesToATree")
  void aTreeIsCopiedInOneStateOrNotAtAll(boolean twoPods, String script) throws IOException {
    Volume source = storage.filesystem("ext4", 16, 0).volume();
    fixture.sh("cd $1; mkdir d; for f in a b c d; do seq 1000 >d/$f; done", source.path());
    Target target = fixture.volume();
    Progress writer = after(5000, () -> fixture.sh("cd $1; " + script, source.path()));
    WorkerFixture.Result result = transfers.copy(twoPods, source, target, writer);
    result.willRetry(CHANGED);
    assertThat(result.root().toFile().list()).containsExactly(".decant-" + target.transferId());

    transfers.copy(twoPods, source, attempt(target, "claim-next")).succeeded();
    assertThat(fixture.listing(result.root())).isEqualTo(fixture.listing(Path.of(source.path())));
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void aDiskIsCopiedInOneStateOrNotAtAll(boolean twoPods, boolean block) throws IOException {
    Volume source = diskVolume(block);
    // A signature would make the half-written device someone's data, were it not marked.
    fixture.sh("printf XFSB 1<>$1", diskOf(source));
    Target target = attempt(storage.device("to", "truncate -s 40M $1"), "0123456789abcdef");
    Progress writer = after(20 * MIB, () -> fixture.sh(REWRITE, diskOf(source)));
    transfers.copy(twoPods, source, target, writer).willRetry(CHANGED);
    assertCopies(twoPods, source, attempt(target, "claim-next"));
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void aWriteBetweenTwoWorkersVoidsTheCheckpoint(boolean twoPods, boolean block)
      throws IOException {
    Volume source = diskVolume(block);
    Target target = fixture.volume();
    Progress killed = after(20 * MIB, ChangingSourceSystemTest::kill);
    assertThat(transfers.copy(twoPods, source, target, killed).report().state())
        .isEqualTo(Report.State.RETRY);
    fixture.sh(REWRITE, diskOf(source));
    transfers.copy(twoPods, source, target).willRetry(CHANGED);
    assertCopies(twoPods, source, target);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteToTheResumedPartIsNoticed(boolean block) throws IOException {
    Volume source = diskVolume(block);
    Target target = fixture.volume();
    transfers.copy(false, source, target, after(20 * MIB, ChangingSourceSystemTest::kill));
    Progress writer = after(1, () -> fixture.sh(REWRITE, diskOf(source)));
    transfers.copy(false, source, target, writer).willRetry(CHANGED);
    assertThat(writer.running().reason()).isEqualTo("Resumed");
  }

  @Test
  void aFileAddedBesideADiskIsNoticed() throws IOException {
    Volume source = diskVolume(false);
    Progress writer = after(MIB, () -> fixture.sh("touch $1/notes", source.path()));
    transfers.copy(false, source, fixture.volume(), writer).willRetry(CHANGED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk.img", "file"})
  void aWriteInTheSameSecondIsNoticedWhereTimesAreWholeSeconds(String name) throws IOException {
    Volume source = storage.filesystem("ext4 -I 128", 16, 0).volume();
    String file = source.path() + "/" + name;
    fixture.sh("until [[ $(date +%N) == 0* ]]; do sleep 0.02; done; seq 500000 >$1", file);
    Progress writer = after(1, () -> fixture.sh("echo new 1<>$1", file));
    transfers.copy(false, source, fixture.volume(), writer).willRetry(CHANGED);
  }

  @Test
  void aWriteThatTheCacheOfAnOddSizedDeviceHidesIsNoticed() throws IOException {
    fixture.write("from", WorkerFixture.noise(1, 40 * MIB + 512));
    Volume source = storage.device("from", "true").volume();
    Progress writer = after(20 * MIB, () -> fixture.sh(REWRITE, "from"));
    transfers.copy(false, source, fixture.volume(), writer).willRetry(CHANGED);
  }

  /** ext4's metadata ends in its own CRC-32C, so rewriting it changes no CRC-32C around it. */
  @Test
  void aRewrittenBlockThatEndsInItsOwnChecksumIsNoticed() throws IOException {
    Volume source = diskVolume(true);
    writeChecksummedBlock(source, 1);
    Progress writer = after(20 * MIB, () -> writeChecksummedBlock(source, 2));
    transfers.copy(false, source, fixture.volume(), writer).willRetry(CHANGED);
  }

  private static void writeChecksummedBlock(Volume device, long seed) {
    byte[] block = WorkerFixture.noise(seed, 4096);
    var crc = new CRC32C();
    crc.update(block, 0, 4092);
    ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN).putInt(4092, (int) crc.getValue());
    try (var file = new RandomAccessFile(device.path(), "rws")) {
      file.write(block);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
