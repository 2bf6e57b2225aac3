package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.worker.support.Installation;
import io.decant.worker.support.WorkerFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pod of an IPv6-only cluster, as a network namespace. Needs root. */
class Ipv6SystemTest {
  @Test
  void aServerWithBothKindsOfAddressIsReachedByTheOneThatHasARoute(@TempDir Path folder) {
    var fixture = new WorkerFixture(folder);
    fixture.disk("disk", 1);
    // The namespace has nothing but its loopback, so the IPv4 address leads nowhere.
    String output =
        new Installation(fixture)
            .sh(
                """
        printf '192.0.2.1 images.test\\nfd00::1 images.test\\n' >hosts
        unshare --net --mount --pid --fork bash -ec '
          mount --bind hosts /etc/hosts; ip link set lo up; ip address add fd00::1/64 dev lo
          busybox httpd -p [fd00::1]:8080
          timeout 60 decant-worker http://images.test:8080/disk copy'
        cmp disk copy && echo same
        """);
    assertThat(output).endsWith("same");
  }
}
