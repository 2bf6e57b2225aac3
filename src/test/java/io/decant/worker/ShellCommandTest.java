package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Report;
import io.decant.worker.support.Installation;
import io.decant.worker.support.WorkerFixture;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The worker run by a person, through its launcher. */
class ShellCommandTest {
  @TempDir Path folder;

  @Test
  void itConvertsInspectsAndExplains() {
    var fixture = new WorkerFixture(folder);
    var shell = new Installation(fixture);
    Path disk = fixture.disk("work/disk", 1);
    fixture.sh("cd work; qemu-img convert -O vdi disk d.vdi; gzip d.vdi; echo '<html>' >page");

    assertThat(shell.sh("decant-worker --help")).contains("SOURCE [TARGET]", "--checksum");
    assertThat(shell.sh("decant-worker --bad x || echo status $?")).contains("--bad", "status 2");
    assertThat(shell.sh("decant-worker work/d.vdi.gz")).contains("gzip > VDI", "6291456");
    shell.sh("decant-worker - 'work/a b' <work/d.vdi.gz");
    assertThat(fixture.path("work/a b")).hasSameBinaryContentAs(disk);
    assertThat(shell.sh("decant-worker work/d.vdi.gz work/page || echo status $?"))
        .contains("--replace", "status 1");
    assertThat(shell.sh("decant-worker --replace work/page work/disk || true"))
        .contains("HTML page");
    assertThat(fixture.path("work/disk")).hasSameBinaryContentAs(fixture.path("work/a b"));
    assertThat(fixture.path("work").toFile().list())
        .containsExactlyInAnyOrder("a b", "disk", "d.vdi.gz", "page");
    assertThat(
            shell.sh(
                "tar -C work -cz page | decant-worker --archive - out 2>/dev/null; cat out/page"))
        .isEqualTo("<html>");
  }

  @Test
  void aRunNeverSucceedsFromWhatAnEarlierOneLeft() {
    var fixture = new WorkerFixture(folder);
    var shell = new Installation(fixture);
    fixture.sh("for v in a b; do echo $v >f; tar -cf $v.tar f; done");
    shell.sh("decant-worker --archive - out <a.tar");
    assertThat(shell.sh("decant-worker --archive - out <b.tar || cat out/f"))
        .contains("TargetNotEmpty")
        .endsWith("a");
    assertThat(shell.sh("decant-worker --archive --replace - out <b.tar 2>/dev/null; cat out/f"))
        .isEqualTo("b");

    // A run that was killed just before its disk got its name.
    fixture.disk(".raw.decant/.decant-shell/complete/disk.img", 1);
    Path disk = fixture.disk("disk", 2);
    shell.sh("decant-worker disk raw");
    assertThat(fixture.path("raw")).hasSameBinaryContentAs(disk);
  }

  @Test
  void theBarShowsShareRateAndTimeLeft() {
    assertThat(
            ProgressBar.line(
                new Report(
                    Report.State.RUNNING,
                    "",
                    "",
                    100 * WorkerFixture.MIB,
                    200 * WorkerFixture.MIB,
                    WorkerFixture.MIB,
                    -1,
                    Map.of())))
        .isEqualTo("[###############...............]  50% of 200.0 MiB  1.0 MiB/s  1:40 left");
  }
}
