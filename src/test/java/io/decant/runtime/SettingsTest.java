package io.decant.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static Settings read(Map<String, String> values) {
    return Settings.read(new SettingsReader(key -> Optional.ofNullable(values.get(key))));
  }

  @Test
  void ordinarySpellingsGiveTheCleanValue() {
    Settings settings =
        read(
            Map.of(
                "decant.reconcile.threads", " 3\n",
                "decant.resync.period", "2 M\r\n",
                "decant.worker.pull.policy", "always",
                "decant.import.size.cap", "1Gi ",
                "decant.worker.image", " "));
    assertThat(settings.reconcileThreads()).isEqualTo(3);
    assertThat(settings.resyncPeriod()).isEqualTo(Duration.ofMinutes(2));
    assertThat(settings.workerPullPolicy()).isEqualTo("Always");
    assertThat(settings.importSizeCap()).isEqualTo(1L << 30);
    assertThat(settings.workerImage()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "decant.reconcile.threads, 0",
    "decant.reconcile.threads, many",
    "decant.resync.period, 0s",
    "decant.resync.period, soon",
    "decant.worker.image, two words",
    "decant.worker.pull.policy, Sometimes",
    "decant.worker.verbosity, 9",
    "decant.clone.fallback.after, -1m",
    "decant.import.size.cap, big"
  })
  void aBadValueIsRefusedWithItsKey(String key, String value) {
    assertThatThrownBy(() -> read(Map.of(key, value)))
        .isInstanceOf(SettingsReader.InvalidSetting.class)
        .hasMessageContainingAll(key, value);
  }
}
