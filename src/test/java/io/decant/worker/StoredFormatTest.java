package io.decant.worker;

import static io.decant.worker.support.Targets.attempt;
import static io.decant.worker.support.WorkerFixture.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.TransferRunner;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checkpoints and receipts exactly as the first release wrote them. Never edit the literals. */
class StoredFormatTest {
  private static final String ID = "0b5f6a52-3c1d-4e7a-9f00-6d2c8e41b7aa";
  private static final String IMPORT =
      """
      decant-checkpoint 0b5f6a52-3c1d-4e7a-9f00-6d2c8e41b7aa
      1 e8ca13f7a088ae92 {"source":"95b7ec2f204309f5","position":31457280,"doneBytes":31457280,"zeroedTo":0,"digest":""}
      """;
  private static final String COPY =
      """
      decant-checkpoint 0b5f6a52-3c1d-4e7a-9f00-6d2c8e41b7aa
      1 156ea12e9d80a738 {"source":"41943040@1500000000.0","position":31457280,"doneBytes":31457280,"zeroedTo":0,"digest":""}
      """;
  private static final String RECEIPT = "0b5f6a52-3c1d-4e7a-9f00-6d2c8e41b7aa 202d3864f";

  private final byte[] bytes = WorkerFixture.noise(1, 40 * MIB);

  @TempDir Path folder;
  private WorkerFixture fixture;
  private Target target;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
    target = attempt(fixture.volume(), ID);
  }

  private void leaveUnfinished(String checkpoint) {
    String work = target.volume().path() + "/.decant-" + ID;
    fixture.write(work + "/payload/disk.img", Arrays.copyOf(bytes, 30 * MIB));
    fixture.write(work + "/checkpoint", Arrays.copyOf(checkpoint.getBytes(UTF_8), 4096));
  }

  private Volume sourceVolume() {
    fixture.write("source/disk.img", bytes);
    fixture.sh("touch -d @1500000000 source/disk.img");
    return new Volume(fixture.path("source").toString(), false);
  }

  @Test
  void anImportResumes() throws IOException {
    leaveUnfinished(IMPORT);
    // A proxy lets the URL, which is part of the fingerprint, do without a port.
    try (var proxy = new ImageServer().answer(exchange -> exchange.file(bytes))) {
      fixture
          .load(
              ImageSourceBuilder.http("http://images.invalid/disk").proxy(proxy.url(""), ""),
              target)
          .holds(fixture.write("expected", bytes));
      assertThat(proxy.requests().getLast().start()).isGreaterThanOrEqualTo(30 * MIB);
    }
  }

  @Test
  void aCopyResumes() throws IOException {
    leaveUnfinished(COPY);
    var progress = new Progress();
    new TransferRunner(fixture)
        .copy(false, sourceVolume(), target, progress)
        .holds(fixture.path("source/disk.img"));
    assertThat(progress.running().message()).isEqualTo("Resuming from byte 31457280");
  }

  @Test
  void aReceiptCounts() throws IOException {
    Path root = Path.of(target.volume().path());
    fixture.write(root + "/disk.img", bytes);
    Files.setAttribute(root, "user:decant.filled-by", RECEIPT.getBytes(UTF_8));
    fixture
        .load(ImageSourceBuilder.file(fixture.disk("other", 2)), target)
        .holds(fixture.write("expected", bytes));
  }

  @Test
  void aCopyWhoseSourceWasWrittenBehindItsTimeDoesNotResume() throws IOException {
    leaveUnfinished(COPY);
    bytes[MIB]++;
    new TransferRunner(fixture).copy(true, sourceVolume(), target).willRetry("CloneSourceChanged");
  }
}
