package io.decant.e2e.cron;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Host;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A registry, over TLS, with one container disk whose tag can move. */
final class TagServer implements AutoCloseable {
  private final Path folder;
  private final HttpsServer server;
  private final Map<String, byte[]> documents = new ConcurrentHashMap<>();

  TagServer(Path folder) throws IOException, GeneralSecurityException {
    this.folder = folder;
    Host.run(
        folder,
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out ca.crt -subj /CN=registry -addext subjectAltName=IP:$1 2>/dev/null;"
            + " openssl pkcs12 -export -inkey key -in ca.crt -out store -passout pass:test",
        Cluster.hostAddress());
    var keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(folder.resolve("store").toFile(), "test".toCharArray()),
        "test".toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress(Cluster.hostAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext(
        "/v2/os/",
        exchange -> {
          try (exchange) {
            byte[] document =
                documents.get(exchange.getRequestURI().getPath().replaceFirst(".*/", ""));
            exchange.sendResponseHeaders(200, document.length);
            exchange.getResponseBody().write(document);
          }
        });
    server.start();
  }

  /** Without a tag. */
  String url() {
    return "docker://%s:%d/os".formatted(Cluster.hostAddress(), server.getAddress().getPort());
  }

  String certificate() throws IOException {
    return Files.readString(folder.resolve("ca.crt"));
  }

  /** Moves the tag {@code stable}, and returns the manifest's digest. */
  String push(Disk disk) throws IOException, GeneralSecurityException {
    Files.write(Files.createDirectories(folder.resolve("disk")).resolve("os.img"), disk.bytes());
    Host.run(folder, "tar -cf layer disk");
    String layer = store(Files.readAllBytes(folder.resolve("layer")));
    byte[] manifest =
        "{\"schemaVersion\": 2, \"config\": {\"digest\": \"%s\"}, \"layers\": [{\"digest\": \"%s\"}]}"
            .formatted(store("{}".getBytes(UTF_8)), layer)
            .getBytes(UTF_8);
    String digest = store(manifest);
    documents.put("stable", manifest);
    return digest;
  }

  private String store(byte[] document) throws GeneralSecurityException {
    String digest =
        "sha256:" + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(document));
    documents.put(digest, document);
    return digest;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
