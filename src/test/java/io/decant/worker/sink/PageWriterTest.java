package io.decant.worker.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Failure;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageWriterTest {
  private static final int F_SETFL = 4;
  private static final int O_APPEND = 0x400;

  @Test
  void aWriteThatTheStorageMisplacesIsNoticed(@TempDir Path folder) throws IOException {
    Path disk = Files.write(folder.resolve("disk"), new byte[2 * Memory.PAGE]);
    ByteBuffer page = Memory.allocate(Memory.PAGE).put(0, WorkerFixture.noise(1, Memory.PAGE));
    try (OpenFile file = OpenFile.forWriting(disk.toString())) {
      var writer = new PageWriter(file);
      writer.write(0, page);

      // Linux then puts every write at the file's end, whatever its offset.
      assertThat(Native.Library.C.function("fcntl").callInt(descriptorOf(disk), F_SETFL, O_APPEND))
          .isZero();
      assertThatThrownBy(() -> writer.write(Memory.PAGE, page))
          .isInstanceOfSatisfying(
              Failure.class, failure -> assertThat(failure.reason()).isEqualTo("VerifyFailed"));
    }
  }

  private static int descriptorOf(Path file) throws IOException {
    try (var open = Files.list(Path.of("/proc/self/fd"))) {
      for (Path link : open.toList()) {
        if (Files.exists(link) && Files.isSameFile(link, file)) {
          return Integer.parseInt(link.getFileName().toString());
        }
      }
    }
    throw new AssertionError(file + " is not open");
  }
}
