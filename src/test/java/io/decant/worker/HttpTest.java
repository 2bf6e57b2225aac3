package io.decant.worker;

import static io.decant.worker.support.Sources.http;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Target;
import io.decant.worker.support.Authority;
import io.decant.worker.support.Lab;
import io.decant.worker.support.Server;
import io.decant.worker.support.Sources;
import io.decant.worker.support.Stores;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that misbehave, credentials, certificates and proxies. */
class HttpTest {
  @TempDir Path folder;
  private Lab lab;
  private Path disk;
  private byte[] bytes;
  private Server server;

  @BeforeEach
  void start() throws IOException {
    lab = new Lab(folder);
    disk = lab.disk("disk", 1);
    bytes = lab.read("disk");
    server = new Server().answer(exchange -> exchange.file(bytes));
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  private Lab.Result load() {
    return lab.load(http(server.url("/image")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cp disk file",
        "qemu-img convert -c -O qcow2 disk file",
        "qemu-img convert -O vmdk -o subformat=streamOptimized disk file",
        "xz -0 <disk >file",
        "tar -czf file disk",
        "zip -q - disk | cat >file"
      })
  void aDroppedConnectionContinuesFromItsOffset(String script) {
    lab.sh(script);
    byte[] file = lab.read("file");
    int step = file.length * 2 / 5;
    server.answer(exchange -> exchange.fileUpTo(file, (exchange.start() / step + 1) * step));
    load().holds(disk);
    assertThat(server.requests()).extracting(each -> each.start() / step).containsExactly(0, 1, 2);
  }

  @Test
  void aSilentConnectionContinuesFromItsOffset() {
    lab.stallAfter(Duration.ofMillis(700));
    server.answer(
        exchange -> {
          exchange.fileUpTo(bytes, exchange.start() == 0 ? Lab.MIB : bytes.length);
          exchange.hang();
        });
    load().holds(disk);
    assertThat(server.requests().getLast().start()).isGreaterThanOrEqualTo(Lab.MIB);
  }

  @Test
  void aFileThatChangesIsReadAgainAndNeverSpliced() {
    Path newer = lab.write("newer", Lab.noise(2, bytes.length));
    server.answer(
        exchange -> {
          if (server.requests().size() == 1) {
            exchange.fileUpTo(bytes, 5 * Lab.MIB);
          } else {
            exchange.file(lab.read("newer"));
          }
        });
    load().holds(newer);
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Nothing: 1", "Accept-Ranges: bytes", "ETag: \"1\""})
  void aServerThatIgnoresRangesServesEvenWhenItDrops(String header) {
    lab.sh("qemu-img convert -O qcow2 disk file");
    byte[] file = lab.read("file");
    server.answer(
        exchange -> {
          exchange.head(200, file.length, header);
          exchange
              .socket()
              .getOutputStream()
              .write(file, 0, file.length / (server.requests().size() == 1 ? 2 : 1));
        });
    load().holds(disk);
  }

  @Test
  void aBodyShorterThanItsLengthIsNeverSuccess() {
    server.answer(exchange -> exchange.fileUpTo(bytes, Lab.MIB));
    load().willRetry("NetworkError", server.url("/image"));
  }

  @Test
  void passingFaultsAreRetriedAndLastingOnesNamed() throws IOException {
    server.answer(
        exchange -> {
          if (server.requests().size() <= 2) {
            exchange.reply(503, "");
          } else {
            exchange.file(bytes);
          }
        });
    load().holds(disk);
    server.answer(exchange -> exchange.reply(404, ""));
    load().willRetry("HttpError", "404");
    server.answer(exchange -> exchange.reply(302, "", "Location: /again"));
    load().willRetry("HttpError", "redirects");
    server.answer(exchange -> exchange.reply(302, "", "Location: " + disk.toUri()));
    load().failed("InvalidSource", "http://");
    server.answer(exchange -> exchange.reply(200, ""));
    load().failed("UnsupportedFormat", "empty");
    server.answer(
        exchange -> exchange.reply(200, "<html>Sign in</html>", "Content-Type: text/html"));
    load().failed("UnsupportedFormat", "HTML page", "text/html");
    server.close();
    load().willRetry("NetworkError", "refused");
  }

  @Test
  void aPresignedLinkNeedsOnlyGetAndStaysOutOfReports() {
    Sources signed = http(server.url("/a b?X-Amz-Signature=hush%2F"));
    lab.load(signed).holds(disk);
    assertThat(server.requests())
        .extracting(each -> each.method() + " " + each.target())
        .containsExactly("GET /a%20b?X-Amz-Signature=hush%2F");
    server.answer(exchange -> exchange.reply(403, ""));
    assertThat(lab.load(signed).report().message()).contains("403").doesNotContain("hush");
  }

  @ParameterizedTest
  @ValueSource(strings = {"md5", "sha1", "sha256", "sha512"})
  void theChecksumCoversTheBytesAsDownloaded(String algorithm) {
    String digest =
        lab.sh(
            "qemu-img convert -O vhdx disk x; (cat x; echo tail) >file; ${1}sum <file | cut -d' ' -f1",
            algorithm);
    byte[] file = lab.read("file");
    server.answer(exchange -> exchange.file(file));
    lab.load(
            http(server.url("/"))
                .checksum((" " + algorithm + ":" + digest + "\n").toUpperCase(Locale.ROOT)))
        .holds(disk);
    String wrong = "0".repeat(digest.length());
    lab.load(http(server.url("/")).checksum(algorithm + ":" + wrong))
        .failed("ChecksumError", wrong, digest);
    lab.load(http(server.url("/")).checksum(algorithm + ":abc")).failed("InvalidSource");
    assertThat(server.requests()).hasSize(2);
  }

  @Test
  void credentialsFollowARedirectOnlyWithinTheirOrigin() throws IOException {
    try (var mirror = new Server().answer(exchange -> exchange.file(bytes))) {
      server.answer(
          exchange ->
              exchange.reply(
                  307,
                  "",
                  "Location: " + (exchange.target().equals("/a") ? "/b" : mirror.url("/c"))));
      lab.load(
              http(server.url("/a"))
                  .header("X-Plain: one")
                  .secretHeaders(lab.mount("headers", "any", "X-Secret: two\r\n"))
                  .credentials(
                      lab.mount("login", "accessKeyId", "user\n", "secretKey", "secret\n")))
          .holds(disk);
      Function<Server.Exchange, String> secrets =
          each -> each.header("X-Plain") + each.header("X-Secret") + each.header("Authorization");
      assertThat(server.requests())
          .hasSize(2)
          .map(secrets)
          .containsOnly("onetwoBasic " + Stores.Registry.LOGIN);
      assertThat(mirror.requests()).map(secrets).containsExactly("");
    }
  }

  @Test
  void unusableCredentialsNeverMeanAnAnonymousRequest() {
    lab.load(http(server.url("/")).credentials(lab.mount("login", "accessKeyId", "user")))
        .willRetry("InvalidCredentials", "secretKey");
    lab.load(http(server.url("/")).header("A: b\r\nInjected: c"))
        .failed("InvalidSource", "extra header 1");
    assertThat(server.requests()).isEmpty();
  }

  @Test
  void aPrivateAuthorityAndAProxyServeFilesAndRegistries() throws IOException {
    Authority authority = Authority.create(lab, "ours", "127.0.0.1");
    try (var origin = new Server("127.0.0.1", authority);
        var proxy = new Server()) {
      origin.answer(exchange -> exchange.file(bytes));
      proxy.answer(
          exchange -> {
            if (!exchange.header("Proxy-Authorization").equals("Basic " + Stores.Registry.LOGIN)) {
              exchange.reply(407, "", "Proxy-Authenticate: Basic realm=\"proxy\"");
            } else if (exchange.method().equals("CONNECT")) {
              exchange
                  .socket()
                  .getOutputStream()
                  .write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.UTF_8));
              exchange.relayTo(origin.host(), "");
            } else {
              exchange.relayTo(server.host(), "GET /proxied HTTP/1.1\r\n\r\n");
            }
          });
      String via = "http://user:secret@" + proxy.host();
      lab.load(
              http(origin.url("/"))
                  .trusting(authority.trusted())
                  .proxy(via, "example.org, 127.0.0.0/8"))
          .holds(disk);
      lab.load(http(origin.url("/")).insecure()).holds(disk);
      lab.load(
              http(origin.url("/")).trusting(Authority.create(lab, "other", "127.0.0.1").trusted()))
          .willRetry("TlsError", "not trusted");
      assertThat(proxy.requests()).isEmpty();

      lab.load(http(server.url("/")).proxy(via, "")).holds(disk);
      assertThat(server.requests()).extracting(Server.Exchange::target).containsExactly("/proxied");
      lab.load(http(origin.url("/")).trusting(authority.trusted()).proxy(via, "")).holds(disk);
      assertThat(proxy.requests().getLast().target()).isEqualTo(origin.host());

      var registry = new Stores.Registry(origin);
      lab.sh("tar -czf layer --transform 's,^,disk/,' disk");
      registry.image("latest", "{}", lab.read("layer"));
      origin.answer(registry);
      int before = proxy.requests().size();
      lab.load(
              new Sources(ImageSource.Kind.REGISTRY, "docker://" + origin.host() + "/os")
                  .trusting(authority.trusted())
                  .proxy(via, "")
                  .credentials(lab.mount("login", "accessKeyId", "user", "secretKey", "secret")))
          .holds(disk);
      assertThat(proxy.requests()).hasSizeGreaterThan(before);
    }
  }

  @Test
  void aCertificateForAnotherHostIsNotTrusted() throws IOException {
    Authority authority = Authority.create(lab, "ours", "127.0.0.2");
    try (var origin = new Server("127.0.0.1", authority).answer(exchange -> exchange.file(bytes))) {
      lab.load(http(origin.url("/")).trusting(authority.trusted()))
          .willRetry("TlsError", "not trusted");
    }
  }

  @ParameterizedTest
  @CsvSource({"raw, false", "raw, true", "qcow2, false", "qcow2, true", "vdi, false"})
  void aLaterAttemptResumesFromTheCheckpoint(String format, boolean withChecksum) {
    Path large = lab.write("large", Lab.noise(3, 40 * Lab.MIB));
    lab.sh("qemu-img convert -O $1 large file", format);
    byte[] file = lab.read("file");
    Sources source = http(server.url("/")).checksum(withChecksum ? Stores.sha256(file) : null);
    Target target = lab.volume();
    server.answer(exchange -> exchange.fileUpTo(file, 30 * Lab.MIB));
    lab.load(source, target).willRetry("NetworkError");

    // Were the earlier part fetched again, these zeros would show.
    Arrays.fill(file, 2 * Lab.MIB, 25 * Lab.MIB, (byte) 0);
    server.answer(exchange -> exchange.file(file));
    lab.load(source, target).holds(large);
  }

  @Test
  void aLaterAttemptStartsAgainIfTheFileChanged() {
    byte[] older = Lab.noise(3, 40 * Lab.MIB);
    Target target = lab.volume();
    server.answer(exchange -> exchange.fileUpTo(older, 30 * Lab.MIB));
    lab.load(http(server.url("/")), target).willRetry("NetworkError");
    byte[] newer = Arrays.copyOf(Lab.noise(4, 4096), older.length);
    server.answer(exchange -> exchange.file(newer));
    lab.load(http(server.url("/")), target).holds(lab.write("newer", newer));
  }
}
