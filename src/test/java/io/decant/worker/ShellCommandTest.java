package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Report;
import io.decant.worker.support.Installation;
import io.decant.worker.support.Lab;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The worker run by a person, through its launcher. */
class ShellCommandTest {
  @TempDir Path folder;

  @Test
  void itConvertsInspectsAndExplains() {
    var lab = new Lab(folder);
    var shell = new Installation(lab);
    Path disk = lab.disk("work/disk", 1);
    lab.sh("cd work; qemu-img convert -O vdi disk d.vdi; gzip d.vdi; echo '<html>' >page");

    assertThat(shell.sh("decant-worker --help")).contains("SOURCE [TARGET]", "--checksum");
    assertThat(shell.sh("decant-worker --bad x || echo status $?")).contains("--bad", "status 2");
    assertThat(shell.sh("decant-worker work/d.vdi.gz")).contains("gzip > VDI", "6291456");
    shell.sh("decant-worker - 'work/a b' <work/d.vdi.gz");
    assertThat(lab.path("work/a b")).hasSameBinaryContentAs(disk);
    assertThat(shell.sh("decant-worker work/d.vdi.gz work/page || echo status $?"))
        .contains("--replace", "status 1");
    assertThat(shell.sh("decant-worker --replace work/page work/disk || true"))
        .contains("HTML page");
    assertThat(lab.path("work/disk")).hasSameBinaryContentAs(lab.path("work/a b"));
    assertThat(lab.path("work").toFile().list())
        .containsExactlyInAnyOrder("a b", "disk", "d.vdi.gz", "page");
    assertThat(
            shell.sh(
                "tar -C work -cz page | decant-worker --archive - out 2>/dev/null; cat out/page"))
        .isEqualTo("<html>");
  }

  @Test
  void theBarShowsShareRateAndTimeLeft() {
    assertThat(
            ProgressBar.line(
                new Report(
                    Report.State.RUNNING,
                    "",
                    "",
                    100 * Lab.MIB,
                    200 * Lab.MIB,
                    Lab.MIB,
                    -1,
                    Map.of())))
        .isEqualTo("[###############...............]  50% of 200.0 MiB  1.0 MiB/s  1:40 left");
  }
}
