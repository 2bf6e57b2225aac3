package io.decant.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.worker.support.ImageSourceBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WireTest {
  @Test
  void aJobSurvivesAnyTextAndHoldsNothingThatKubernetesExpands() {
    var target =
        new Target(new Volume("/dev/x", true), "id-1", "id", true, Long.MAX_VALUE, 0.055, 3, false);
    Job job =
        new Job.Import(
            ImageSourceBuilder.http("http://h.example/$(HOME)\"\\\né").header("A: $$").build(),
            Job.Content.ARCHIVE,
            target);
    assertThat(Wire.encode(job)).doesNotContain("$", "\n");
    assertThat(Wire.job(Wire.encode(job))).isEqualTo(job);
    assertThat(Wire.job(Wire.encode(new Job.Mount()))).isEqualTo(new Job.Mount());
  }

  @Test
  void onlyAWholeReportIsOne() {
    var report =
        new Report(
            Report.State.RETRY, "HttpError", "404", 1, Report.UNKNOWN, 2, 3, Map.of("a", "b"));
    String line = Wire.encode(report);
    assertThat(Wire.report(line)).contains(report);
    assertThat(Wire.report(line.replace("{\"state", "{\"newer\":[{}],\"state"))).contains(report);
    for (String other :
        List.of(
            "",
            "null",
            "[]",
            "{}",
            "Error: no JVM",
            line.substring(0, 40),
            line.replace("RETRY", "LATER"))) {
      assertThat(Wire.report(other)).as(other).isEmpty();
    }
  }
}
