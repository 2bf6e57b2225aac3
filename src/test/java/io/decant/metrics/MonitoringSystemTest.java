package io.decant.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alert rules and the dashboard's queries, as Prometheus itself reads them. */
class MonitoringSystemTest {
  private static final Path SHIPPED = Path.of("kubernetes/monitoring").toAbsolutePath();

  @Test
  void eachAlertFiresOnItsFaultAndNoneOnAHealthyPair(@TempDir Path folder) throws IOException {
    // The command that docs/reference/monitoring.md gives.
    Host.run(
        folder, "sed '1,/^spec:/d' \"$1\" >rules.yaml", SHIPPED.resolve("alerts.yaml").toString());
    Path cases =
        Files.copy(Path.of("src/test/resources/alert-cases.yaml"), folder.resolve("cases.yaml"));

    assertThat(
            Host.run(folder, "promtool check rules rules.yaml && promtool test rules cases.yaml"))
        .contains("SUCCESS");
    assertThat(Host.run(folder, "sed -n 's/.*- alert: //p' rules.yaml").lines())
        .isNotEmpty()
        .allMatch(Files.readString(cases)::contains);
  }

  @Test
  void everyQueryOfTheDashboardIsValid(@TempDir Path folder) {
    String asRules =
        "{groups: [{name: \"panels\", rules: [.panels[].targets[].expr] | to_entries | map({record: \"q\\(.key)\", expr: .value})}]}";

    assertThat(
            Host.run(
                folder,
                "jq \"$1\" \"$2\" >rules.json && promtool check rules rules.json",
                asRules,
                SHIPPED.resolve("dashboard.json").toString()))
        .containsPattern("SUCCESS: [1-9]\\d* rules");
  }
}
