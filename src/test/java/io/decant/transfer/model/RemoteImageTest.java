package io.decant.transfer.model;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.ImageSource;
import io.decant.reconcile.Halt;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteImageTest {
  private static RemoteImage http(String url) {
    return RemoteImage.plain(ImageSource.Kind.HTTP, url, null, null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "example.com/disk",
        "file:///etc/passwd",
        "http://",
        "http:///disk?token=hush",
        "https://two words/disk?token=hush"
      })
  void aMalformedUrlIsRefusedWithoutBeingRepeated(String url) {
    assertThatThrownBy(() -> http(url).checked())
        .isInstanceOf(Halt.class)
        .hasMessageContaining("must be a URL")
        .hasMessageNotContaining("hush");
  }

  @Test
  void noCredentialOrQueryIsEverDescribed() {
    Random random = new Random(1);
    String alphabet = "ab:@%=&.+-_~!$ ";
    for (int round = 0; round < 2000; round++) {
      String noise =
          random
              .ints(random.nextInt(8), 0, alphabet.length())
              .mapToObj(i -> alphabet.substring(i, i + 1))
              .collect(joining());
      String url =
          " HTTPS://user:hush"
              + noise
              + "@example.com:8443/a/disk.img"
              + "?#".charAt(random.nextInt(2))
              + noise
              + "/hush@x\r\n";
      assertThat(http(url).checked().describe())
          .as(url)
          .isEqualTo("HTTPS://example.com:8443/a/disk.img");
    }
  }

  @Test
  void aSecretInAnotherNamespaceCannotBeNamed() {
    assertThatThrownBy(
            () ->
                RemoteImage.plain(ImageSource.Kind.HTTP, "http://example.com/", "other/login", null)
                    .checked())
        .hasMessageContaining("in this namespace");
  }
}
