package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.worker.support.Installation;
import io.decant.worker.support.WorkerFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pods that have IPv6, as network namespaces. Needs root. */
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

  /** In a pod, the JDK's loopback address is ::1, and its name leads to 127.0.0.1. */
  @Test
  void aProxyIsReachedOverTlsWhereLoopbackHasTwoAddresses(@TempDir Path folder) {
    var fixture = new WorkerFixture(folder);
    fixture.disk("disk", 1);
    String output =
        new Installation(fixture)
            .sh(
                """
        printf '127.0.0.1 localhost\\n' >hosts
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy -keyout key -out certificate 2>errors
        { printf 'HTTP/1.1 200 OK\\r\\nContent-Length: %s\\r\\n\\r\\n' "$(stat -c %s disk)"; cat disk; } >answer
        no_proxy= http_proxy=https://127.0.0.1:8443 unshare --net --mount --pid --fork bash -ec '
          mount --bind hosts /etc/hosts; ip link set lo up
          socat OPENSSL-LISTEN:8443,fork,cert=certificate,key=key,verify=0 "SYSTEM:cat answer; cat >request" 2>errors &
          timeout 60 decant-worker --insecure http://images.test/disk copy'
        cmp disk copy && echo same
        """);
    assertThat(output).endsWith("same");
  }
}
