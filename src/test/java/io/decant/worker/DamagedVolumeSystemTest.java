package io.decant.worker;

import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.support.ImageServer;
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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filesystems that have shut down, turned read-only or lost an inode. Needs root. */
class DamagedVolumeSystemTest {
  private static final String DAMAGED = "VolumeDamaged";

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

  private static Target at(Volume volume) {
    return new Target(volume, "claim-1", "claim", false, 0, 0, 1, false);
  }

  /** Goes by the report alone, since a filesystem that has shut down cannot be looked at. */
  private static void assertDamaged(WorkerFixture.Result result) {
    assertThat(result.report())
        .extracting(Report::state, Report::reason)
        .containsExactly(Report.State.RETRY, DAMAGED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"xfs | xfs_io -x -c shutdown $1", "ext4 | mount -o remount,abort $1"})
  void aFilesystemThatFailsInAnImportIsDamagedThenAndAfterwards(String type, String script)
      throws IOException {
    Target target = storage.filesystem(type, 320, 1);
    byte[] file = WorkerFixture.noise(1, 16 * MIB);
    try (var server = new ImageServer()) {
      server.answer(
          exchange -> {
            if (exchange.start() == 0) {
              exchange.fileUpTo(file, 8 * MIB);
            } else {
              fixture.sh(script, target.volume().path());
              exchange.file(file);
            }
          });
      assertDamaged(fixture.load(ImageSourceBuilder.http(server.url("/")), target));
    }
    assertDamaged(fixture.load(ImageSourceBuilder.file(fixture.write("disk", file)), target));
    assertDamaged(new TransferRunner(fixture).upload(file, target));
  }

  @Test
  void aReadOnlyFilesystemIsDamagedOnlyUnderAWritableMount() {
    String path = storage.filesystem("ext4", 16, 1).volume().path();
    ImageSourceBuilder disk = ImageSourceBuilder.file(fixture.disk("disk", 1));
    Volume writable = storage.mount("writable", "--bind " + path);
    Volume readOnly = storage.mount("read-only", "-o bind,ro " + path);
    fixture.load(disk, at(readOnly)).failed("PermissionDenied");
    fixture.sh("mount -o remount,ro $1", path);
    fixture.load(disk, at(writable)).willRetry(DAMAGED, "Read-only");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLostInodeIsDamageInTheTargetButNotInTheSource(boolean twoPods) throws IOException {
    fixture.sh(
        """
        mkdir -p content/.decant-claim-1 tree; echo x >tree/file
        mkfs.ext4 -q -d content broken.img 16M >/dev/null
        debugfs -w -R 'clri .decant-claim-1' broken.img 2>/dev/null
        """);
    Volume broken = storage.mount("broken", "-o loop,errors=continue broken.img");
    var transfers = new TransferRunner(fixture);
    transfers.copy(twoPods, broken, fixture.volume()).willRetry("IOError");
    var tree = new Volume(fixture.path("tree").toString(), false);
    transfers.copy(twoPods, tree, at(broken)).willRetry(DAMAGED);
  }
}
