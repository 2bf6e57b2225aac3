package io.decant.worker.unwrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.StreamSource;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import io.decant.worker.support.WorkerFixture;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The decoders for one core and for several, whichever this machine would choose. */
class XzTest {
  @TempDir Path folder;

  private static ByteBuffer decode(byte[] file, int cores) throws IOException {
    var stream = new StreamSource(new ByteArrayInputStream(file), file.length);
    try (ByteSource source =
        new Decompressed(stream, Compression.XZ, XzDecoder.forCores(cores), Long.MAX_VALUE)) {
      ByteBuffer all = Memory.allocate(7 * WorkerFixture.MIB);
      source.fill(all);
      return all.flip();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "xz -0 <disk",
        "xz -0 -T2 --block-size=200k <disk",
        "xz -0 -T1 --block-size=300k --check=none <disk",
        "xz -T2 --block-size=1M --x86 --lzma2=preset=0 --check=sha256 <disk",
        "split -b 2500k --filter='xz -0 --block-size=100k; head -c 8 /dev/zero' disk"
      })
  void everyLayoutGivesTheSameBytes(String script) throws IOException {
    var fixture = new WorkerFixture(folder);
    fixture.disk("disk", 1);
    fixture.sh("(" + script + ") >file");
    for (int cores : List.of(1, 4)) {
      assertThat(
              decode(fixture.read("file"), cores).mismatch(ByteBuffer.wrap(fixture.read("disk"))))
          .isEqualTo(-1);
    }
  }

  @Test
  void noChangedByteOrEarlyEndGoesUnnoticedAmongRepeatedBlocks() {
    var fixture = new WorkerFixture(folder);
    fixture.sh(
        "head -c 4k /dev/zero | xz -0 -T2 --block-size=1k >file; echo | xz --lzma2=preset=0,dict=192MiB >wide");
    byte[] sound = fixture.read("file");
    for (int at = 0; at < sound.length; at++) {
      byte[] changed = sound.clone();
      changed[at] ^= 4;
      byte[] cut = Arrays.copyOf(sound, at);
      assertThatThrownBy(() -> decode(changed, 1), "byte %d", at).isInstanceOf(Failure.class);
      assertThatThrownBy(() -> decode(cut, 1), "%d bytes", at).isInstanceOf(Failure.class);
    }
    assertThatThrownBy(() -> decode(fixture.read("wide"), 1)).hasMessageContaining("128 MiB");
  }
}
