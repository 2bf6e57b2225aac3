package io.decant.worker.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.ImageSource;
import io.decant.worker.status.Failure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is derived from the names of hosts, objects and images, with no request made. */
class NamesTest {
  @ParameterizedTest
  @CsvSource({
    "docker://fedora, registry-1.docker.io/library/fedora:latest",
    "' DOCKER://Docker.io/a/b:V1 ', registry-1.docker.io/a/b:V1",
    "docker://localhost/a, localhost/a:latest",
    "docker://host:5000/a/b:1, host:5000/a/b:1",
    "docker://[::1]:5000/a, [::1]:5000/a:latest"
  })
  void imageNamesAreCompletedAsDockerDoes(String given, String whole) throws Failure {
    assertThat(ImageName.parse(given)).hasToString(whole);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "oci-archive:/a",
        "docker://",
        "docker://h.example/../a",
        "docker://h.example/A",
        "docker://a@sha256:12"
      })
  void otherNamesAreRefused(String given) {
    assertThatThrownBy(() -> ImageName.parse(given)).isInstanceOf(Failure.class);
  }

  @ParameterizedTest
  @CsvSource({
    "s3.amazonaws.com, us-east-1",
    "s3.eu-west-2.amazonaws.com, eu-west-2",
    "b.s3-us-gov-west-1.amazonaws.com, us-gov-west-1",
    "nyc3.example.org, nyc3"
  })
  void theRegionComesFromTheHost(String host, String region) {
    assertThat(S3.regionOf(host)).isEqualTo(region);
  }

  @Test
  void aGsUrlNamesItsObjectLiterally() throws Failure {
    assertThat(Gcs.url("gs://bucket/a b?c"))
        .hasToString("https://storage.googleapis.com/bucket/a%20b%3Fc");
  }

  @Test
  void onlyValidLabelsComeFromTheEnvironment() {
    assertThat(
            Registry.labels(
                List.of(
                    "PATH=/bin",
                    "A_KUBEVIRT_IO_B_C=v",
                    "KUBEVIRT_IO_D=",
                    "KUBEVIRT_IO_E=no spaces")))
        .isEqualTo(Map.of("a.kubevirt.io/b-c", "v", "kubevirt.io/d", ""));
  }

  @ParameterizedTest
  @CsvSource({
    "example.org, false",
    ".EXAMPLE.org, false",
    "*, false",
    "a.example.org:443, false",
    "ample.org, true",
    "example.org:80, true",
    "10.0.0.0/8, true"
  })
  void noProxyFollowsTheUsualRules(String entry, boolean proxied) throws Failure {
    var settings = new ImageSource.Proxy(null, "proxy.example:3128", entry);
    assertThat(Proxies.choose(settings, Urls.parse("https://a.example.org/")).isPresent())
        .isEqualTo(proxied);
  }
}
