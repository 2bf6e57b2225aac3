package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.worker.support.Installation;
import io.decant.worker.support.WorkerFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The image is built on one processor and run on others. */
class OldProcessorSystemTest {
  @Test
  void theAheadOfTimeCacheRunsOnAnEmulatedOldProcessor(@TempDir Path folder) {
    String emulator =
        System.getProperty("os.arch").equals("amd64")
            ? "qemu-x86_64 -cpu Nehalem"
            : "qemu-aarch64 -cpu cortex-a53";
    String output =
        new Installation(new WorkerFixture(folder))
            .sh(
                """
                "$1/src/main/image/train-worker" "$PWD/home"
                sed -i "s/^exec /exec $2 /" home/bin/decant-worker
                DECANT_JOB='{"Mount":{}}' DECANT_JAVA_OPTIONS=-XX:AOTMode=on decant-worker || true
                """,
                Path.of("").toAbsolutePath().toString(),
                emulator);
    assertThat(output.lines().toList().getLast()).contains("SUCCEEDED");
  }
}
