package io.decant.microshed;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.microshed.testing.ManuallyStartedConfiguration;
import org.microshed.testing.SharedContainerConfiguration;
import org.microshed.testing.testcontainers.ApplicationContainer;
import org.testcontainers.Testcontainers;
import org.testcontainers.junit.jupiter.Container;

/**
 * The WAR for MicroShed tests. Testcontainers runs the image that the property {@code
 * decant.container} names; without it, the Liberty that the build unpacked runs on loopback.
 */
public final class ControllerUnderTest implements SharedContainerConfiguration {
  static final StandInApiServer API = new StandInApiServer();

  private static final String IMAGE = System.getProperty("decant.container", "");

  @Container
  public static final @Nullable ApplicationContainer APPLICATION =
      IMAGE.isEmpty() ? null : container();

  static {
    if (IMAGE.isEmpty()) {
      int port = LocalLiberty.start(environment("127.0.0.1"));
      System.setProperty(ManuallyStartedConfiguration.MANUAL_ENALBED, "true");
      System.setProperty(ManuallyStartedConfiguration.MICROSHED_HOSTNAME, "127.0.0.1");
      System.setProperty(ManuallyStartedConfiguration.MICROSHED_HTTP_PORT, Integer.toString(port));
    }
  }

  private static ApplicationContainer container() {
    Testcontainers.exposeHostPorts(API.port());
    return new ApplicationContainer(IMAGE)
        .withHttpPort(9080)
        .withEnv(environment("host.testcontainers.internal"))
        .withReadinessPath("/health/started", 180);
  }

  /** Keeps the controller away from any real cluster that this machine has credentials for. */
  private static Map<String, String> environment(String apiHost) {
    return Map.of(
        "KUBERNETES_MASTER", "http://" + apiHost + ":" + API.port(),
        "KUBERNETES_AUTH_TRYKUBECONFIG", "false",
        "KUBERNETES_AUTH_TRYSERVICEACCOUNT", "false");
  }
}
