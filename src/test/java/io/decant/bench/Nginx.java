package io.decant.bench;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** Serves a folder with sendfile, so that the server takes next to none of the measured CPU. */
final class Nginx implements AutoCloseable {
  private final Path home;
  private final int port;
  private final int tlsPort;
  private final Process process;

  Nginx(Path folder) {
    try {
      InetAddress address = InetAddress.getByName(Cluster.hostAddress());
      try (var free = new ServerSocket(0, 1, address);
          var other = new ServerSocket(0, 1, address)) {
        port = free.getLocalPort();
        tlsPort = other.getLocalPort();
      }
      home = Files.createTempDirectory("decant-nginx");
      Files.createSymbolicLink(
          home.resolve("served"), Files.createDirectories(folder).toAbsolutePath());
      Host.run(
          home,
          "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=bench"
              + " -addext subjectAltName=IP:$1 -keyout server.key -out server.pem 2>/dev/null",
          Cluster.hostAddress());
      Files.writeString(home.resolve("nginx.conf"), configuration());
      process =
          new ProcessBuilder("nginx", "-p", home.toString(), "-c", "nginx.conf", "-e", "stderr")
              .inheritIO()
              .start();
      Await.until("nginx", () -> Files.exists(home.resolve("nginx.pid")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String configuration() {
    return """
      daemon off;
      master_process off;
      pid nginx.pid;
      events {}
      http {
        access_log off;
        sendfile on;
        client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
        uwsgi_temp_path tmp; scgi_temp_path tmp;
        ssl_certificate server.pem; ssl_certificate_key server.key; ssl_protocols TLSv1.3;
          server { listen %1$s:%2$d; listen %1$s:%3$d ssl; root served; }
      }
      """
        .formatted(Cluster.hostAddress(), port, tlsPort);
  }

  String url(String name) {
    return "http://%s:%d/%s".formatted(Cluster.hostAddress(), port, name);
  }

  String httpsUrl(String name) {
    return "https://%s:%d/%s".formatted(Cluster.hostAddress(), tlsPort, name);
  }

  Path certificate() {
    return home.resolve("server.pem");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Host.run(home.getParent(), "rm -rf \"$1\"", home.toString());
  }
}
