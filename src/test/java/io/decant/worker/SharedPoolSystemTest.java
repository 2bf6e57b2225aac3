package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Job;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.LoopStorage;
import io.decant.worker.support.WorkerFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A volume that is a folder in a pool, which enforces no size and which others can fill. */
class SharedPoolSystemTest {
  private final WorkerFixture fixture;
  private final LoopStorage storage;

  SharedPoolSystemTest(@TempDir Path folder) {
    fixture = new WorkerFixture(folder);
    storage = new LoopStorage(fixture);
  }

  @AfterEach
  void unmount() {
    storage.close();
  }

  private WorkerFixture.Result unpack(Volume volume) {
    var target =
        new Target(volume, "claim-1", "claim", false, WorkerFixture.MIB, 0, 0, false, "pool p");
    return fixture.run(
        new Job.Import(
            ImageSourceBuilder.file(fixture.path("archive")).build(), Job.Content.ARCHIVE, target),
        target);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "yes | head -c 2M >file || :",
        "touch $(seq 300)",
        "mkdir $(seq 300)",
        "for n in $(seq 300); do ln -s x $n; done",
        "touch x; for n in $(seq 300); do ln x $n; done"
      })
  void nothingInAnArchiveTakesMoreThanTheClaim(String script) {
    fixture.sh("mkdir tree; cd tree; " + script + "; tar -czf ../archive .");

    WorkerFixture.Result result = unpack(fixture.volume().volume());

    result.failed("TooSmall", "more than 1Mi");
    assertThat(fixture.sh("find $1 -mindepth 3", result.root().toString())).isEmpty();
  }

  @Test
  void aPoolWithoutInodesSaysSoAndIsTriedAgain() {
    fixture.sh("mkdir tree; cd tree; touch $(seq 100); tar -czf ../archive .");

    unpack(storage.filesystem("ext4 -N 32", 16, 0).volume())
        .willRetry("PoolFull", "pool p has no inodes left");
  }
}
