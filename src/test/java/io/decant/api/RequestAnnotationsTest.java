package io.decant.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestAnnotationsTest {
  /** A key that the webhook's manifest missed could be edited without the check being asked. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "cdi.kubevirt.io/storage.import.endpoint",
        "kubevirt.io/storage.import.endpoint",
        "cdi.kubevirt.io/storage.import.source",
        "cdi.kubevirt.io/storage.import.secretName",
        "cdi.kubevirt.io/storage.import.secretExtraHeaders.12",
        "cdi.kubevirt.io/storage.import.extraHeaders.0",
        "cdi.kubevirt.io/storage.import.certConfigMap",
        "cdi.kubevirt.io/storage.import.checksum",
        "cdi.kubevirt.io/storage.import.insecureSkipVerify",
        "cdi.kubevirt.io/storage.import.registryImportMethod",
        Annotations.CLONE_REQUEST,
        Annotations.SOURCE_NAMESPACE,
        Annotations.SERVICE_ACCOUNT
      })
  void theWebhookWatchesEveryKeyThatMakesARequest(String key) throws IOException {
    Matcher watched =
        Pattern.compile("key\\.matches\\('(\\^.*)'\\)")
            .matcher(Files.readString(Path.of("kubernetes/base/webhook.yaml")));
    assertThat(watched.find()).isTrue();
    assertThat(key).matches(watched.group(1)).matches(RequestAnnotations::includes);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        Annotations.LEGACY_IMPORT_STATUS,
        Annotations.IMPORT_POD,
        Annotations.CLONE_OF,
        Annotations.POD_PHASE
      })
  void statusIsNoPartOfARequest(String key) {
    assertThat(RequestAnnotations.includes(key)).isFalse();
  }
}
