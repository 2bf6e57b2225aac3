package io.decant.microshed;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Runs the WAR, with the shipped server configuration, until this JVM ends. */
final class LocalLiberty {
  private static final Path HOME = Path.of("target/liberty/wlp").toAbsolutePath();
  private static final Path SERVER = HOME.resolve("usr/servers/defaultServer");
  private static final Path LOG = HOME.resolveSibling("console.log");

  private LocalLiberty() {}

  /** Returns the HTTP port once the server is up. */
  static int start(Map<String, String> environment) {
    Host.run(
        Path.of("."),
        """
        rm -rf "$1"; mkdir -p "$1/apps/decant.war"; cp -r src/main/liberty/config/. "$1"
        (cd "$1/apps/decant.war" && "$2/bin/jar" xf "$OLDPWD/target/decant.war")
        """,
        SERVER.toString(),
        System.getProperty("java.home"));
    try {
      var launch =
          new ProcessBuilder(
                  System.getProperty("java.home") + "/bin/java",
                  "@" + HOME.resolve("lib/platform/java/java9.options"),
                  "-XX:+UseSerialGC",
                  "-XX:TieredStopAtLevel=1",
                  "-jar",
                  HOME.resolve("bin/tools/ws-server.jar").toString(),
                  "defaultServer")
              .directory(SERVER.toFile())
              .redirectErrorStream(true)
              .redirectOutput(LOG.toFile());
      int port = freePort();
      launch.environment().clear();
      launch.environment().putAll(environment);
      launch
          .environment()
          .putAll(
              Map.of(
                  "HTTP_HOST",
                  "127.0.0.1",
                  "HTTP_PORT",
                  Integer.toString(port),
                  "HTTPS_PORT",
                  Integer.toString(freePort()),
                  "UPLOAD_PORT",
                  Integer.toString(freePort())));
      Process server = launch.start();
      Runtime.getRuntime().addShutdownHook(new Thread(server::destroyForcibly));
      Await.until(
          "Liberty", () -> !server.isAlive() || Files.readString(LOG).contains("CWWKF0011I"));
      // Liberty runs on without an application that failed to start.
      assertThat(LOG).content().contains("CWWKZ0001I");
      return port;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
