package io.decant.worker;

import static io.decant.worker.support.ImageSourceBuilder.http;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Target;
import io.decant.worker.source.Companion;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Stores;
import io.decant.worker.support.TestAuthority;
import io.decant.worker.support.WorkerFixture;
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
  private WorkerFixture fixture;
  private Path disk;
  private byte[] bytes;
  private ImageServer server;

  @BeforeEach
  void start() throws IOException {
    fixture = new WorkerFixture(folder);
    disk = fixture.disk("disk", 1);
    bytes = fixture.read("disk");
    server = new ImageServer().answer(exchange -> exchange.file(bytes));
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  private WorkerFixture.Result load() {
    return fixture.load(http(server.url("/image")));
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
    fixture.sh(script);
    byte[] file = fixture.read("file");
    int step = file.length * 2 / 5;
    server.answer(exchange -> exchange.fileUpTo(file, (exchange.start() / step + 1) * step));
    load().holds(disk);
    assertThat(server.requests()).extracting(each -> each.start() / step).containsExactly(0, 1, 2);
  }

  @Test
  void aSilentConnectionContinuesFromItsOffset() {
    fixture.stallAfter(Duration.ofMillis(700));
    server.answer(
        exchange -> {
          exchange.fileUpTo(bytes, exchange.start() == 0 ? WorkerFixture.MIB : bytes.length);
          exchange.hang();
        });
    load().holds(disk);
    assertThat(server.requests().getLast().start()).isGreaterThanOrEqualTo(WorkerFixture.MIB);
  }

  @Test
  void aFileThatChangesIsReadAgainAndNeverSpliced() {
    Path newer = fixture.write("newer", WorkerFixture.noise(2, bytes.length));
    server.answer(
        exchange -> {
          if (server.requests().size() == 1) {
            exchange.fileUpTo(bytes, 5 * WorkerFixture.MIB);
          } else {
            exchange.file(fixture.read("newer"));
          }
        });
    load().holds(newer);
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Nothing: 1", "Accept-Ranges: bytes", "ETag: \"1\""})
  void aServerThatIgnoresRangesServesEvenWhenItDrops(String header) {
    fixture.sh("qemu-img convert -O qcow2 disk file");
    byte[] file = fixture.read("file");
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
    server.answer(exchange -> exchange.fileUpTo(bytes, WorkerFixture.MIB));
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
    ImageSourceBuilder signed = http(server.url("/a b?X-Amz-Signature=hush%2F"));
    fixture.load(signed).holds(disk);
    assertThat(server.requests())
        .extracting(each -> each.method() + " " + each.target())
        .containsExactly("GET /a%20b?X-Amz-Signature=hush%2F");
    server.answer(exchange -> exchange.reply(403, ""));
    assertThat(fixture.load(signed).report().message()).contains("403").doesNotContain("hush");
  }

  @ParameterizedTest
  @ValueSource(strings = {"md5", "sha1", "sha256", "sha512"})
  void theChecksumCoversTheBytesAsDownloaded(String algorithm) {
    String digest =
        fixture.sh(
            "qemu-img convert -O vhdx disk x; (cat x; echo tail) >file; ${1}sum <file | cut -d' ' -f1",
            algorithm);
    byte[] file = fixture.read("file");
    server.answer(exchange -> exchange.file(file));
    fixture
        .load(
            http(server.url("/"))
                .checksum((" " + algorithm + ":" + digest + "\n").toUpperCase(Locale.ROOT)))
        .holds(disk);
    String wrong = "0".repeat(digest.length());
    fixture
        .load(http(server.url("/")).checksum(algorithm + ":" + wrong))
        .failed("ChecksumError", wrong, digest);
    fixture.load(http(server.url("/")).checksum(algorithm + ":abc")).failed("InvalidSource");
    assertThat(server.requests()).hasSize(2);
  }

  @Test
  void credentialsFollowARedirectOnlyWithinTheirOrigin() throws IOException {
    try (var mirror = new ImageServer().answer(exchange -> exchange.file(bytes))) {
      server.answer(
          exchange ->
              exchange.reply(
                  307,
                  "",
                  "Location: " + (exchange.target().equals("/a") ? "/b" : mirror.url("/c"))));
      fixture
          .load(
              http(server.url("/a"))
                  .header("X-Plain: one")
                  .secretHeaders(fixture.mount("headers", "any", "X-Secret: two\r\n"))
                  .credentials(
                      fixture.mount("login", "accessKeyId", "user\n", "secretKey", "secret\n")))
          .holds(disk);
      Function<ImageServer.Exchange, String> secrets =
          each -> each.header("X-Plain") + each.header("X-Secret") + each.header("Authorization");
      assertThat(server.requests())
          .hasSize(2)
          .map(secrets)
          .containsOnly("onetwoBasic " + Stores.Registry.LOGIN);
      assertThat(mirror.requests()).map(secrets).containsExactly("");
    }
  }

  @Test
  void aListOfChecksumsGetsCredentialsOnlyAtTheImagesOrigin() throws IOException {
    server.answer(exchange -> exchange.reply(200, "sums"));
    try (var other = new ImageServer().answer(exchange -> exchange.reply(200, "sums"))) {
      ImageSource image =
          http(server.url("/image"))
              .header("X-Plain: one")
              .credentials(fixture.mount("login", "accessKeyId", "user", "secretKey", "secret"))
              .build();
      Companion.read(server.url("/SUMS"), image, WorkerFixture.HASTY, new Progress());
      Companion.read(other.url("/SUMS"), image, WorkerFixture.HASTY, new Progress());

      Function<ImageServer.Exchange, String> secrets =
          each -> each.header("X-Plain") + each.header("Authorization");
      assertThat(server.requests()).map(secrets).containsOnly("oneBasic " + Stores.Registry.LOGIN);
      assertThat(other.requests()).map(secrets).containsOnly("");
    }
  }

  @Test
  void unusableCredentialsNeverMeanAnAnonymousRequest() {
    fixture
        .load(http(server.url("/")).credentials(fixture.mount("login", "accessKeyId", "user")))
        .willRetry("InvalidCredentials", "secretKey");
    fixture
        .load(http(server.url("/")).header("A: b\r\nInjected: c"))
        .failed("InvalidSource", "extra header 1");
    assertThat(server.requests()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "https"})
  void aPrivateAuthorityAndAProxyServeFilesAndRegistries(String scheme) throws IOException {
    TestAuthority authority = TestAuthority.create(fixture, "ours", "127.0.0.1");
    try (var origin = new ImageServer("127.0.0.1", authority);
        var proxy =
            scheme.equals("https") ? new ImageServer("127.0.0.1", authority) : new ImageServer()) {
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
      String via = scheme + "://user:secret@" + proxy.host();
      fixture
          .load(
              http(origin.url("/"))
                  .trusting(authority.trusted())
                  .proxy(via, "example.org, 127.0.0.0/8"))
          .holds(disk);
      fixture.load(http(origin.url("/")).insecure()).holds(disk);
      fixture
          .load(
              http(origin.url("/"))
                  .trusting(TestAuthority.create(fixture, "other", "127.0.0.1").trusted()))
          .willRetry("TlsError", "not trusted");
      assertThat(proxy.requests()).isEmpty();

      fixture.load(http(server.url("/")).trusting(authority.trusted()).proxy(via, "")).holds(disk);
      assertThat(server.requests())
          .extracting(ImageServer.Exchange::target)
          .containsExactly("/proxied");
      fixture.load(http(origin.url("/")).trusting(authority.trusted()).proxy(via, "")).holds(disk);
      assertThat(proxy.requests().getLast().target()).isEqualTo(origin.host());

      var registry = new Stores.Registry(origin);
      fixture.sh("tar -czf layer --transform 's,^,disk/,' disk");
      registry.image("latest", "{}", fixture.read("layer"));
      origin.answer(registry);
      int before = proxy.requests().size();
      fixture
          .load(
              new ImageSourceBuilder(ImageSource.Kind.REGISTRY, "docker://" + origin.host() + "/os")
                  .trusting(authority.trusted())
                  .proxy(via, "")
                  .credentials(
                      fixture.mount("login", "accessKeyId", "user", "secretKey", "secret")))
          .holds(disk);
      assertThat(proxy.requests()).hasSizeGreaterThan(before);
    }
  }

  @Test
  void aRegistrysPasswordNeverGoesToATokenServiceInTheClear() throws IOException {
    TestAuthority authority = TestAuthority.create(fixture, "ours", "127.0.0.1");
    try (var origin = new ImageServer("127.0.0.1", authority)) {
      origin.answer(new Stores.Registry(server));
      ImageSourceBuilder image =
          new ImageSourceBuilder(ImageSource.Kind.REGISTRY, "docker://" + origin.host() + "/os")
              .trusting(authority.trusted())
              .credentials(fixture.mount("login", "accessKeyId", "user", "secretKey", "secret"));

      fixture.load(image).willRetry("TlsError", "does not use HTTPS");
      assertThat(server.requests()).isEmpty();
    }
  }

  @Test
  void aCertificateForAnotherHostIsNotTrusted() throws IOException {
    TestAuthority authority = TestAuthority.create(fixture, "ours", "127.0.0.2");
    try (var origin =
        new ImageServer("127.0.0.1", authority).answer(exchange -> exchange.file(bytes))) {
      fixture
          .load(http(origin.url("/")).trusting(authority.trusted()))
          .willRetry("TlsError", "not trusted");
      String via = "https://user:secret@" + origin.host();
      fixture
          .load(http(server.url("/")).trusting(authority.trusted()).proxy(via, ""))
          .willRetry("TlsError", "for https://" + origin.host() + " is not trusted");
      assertThat(origin.requests()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"raw, false", "raw, true", "qcow2, false", "qcow2, true", "vdi, false"})
  void aLaterAttemptResumesFromTheCheckpoint(String format, boolean withChecksum) {
    Path large = fixture.write("large", WorkerFixture.noise(3, 40 * WorkerFixture.MIB));
    fixture.sh("qemu-img convert -O $1 large file", format);
    byte[] file = fixture.read("file");
    ImageSourceBuilder source =
        http(server.url("/")).checksum(withChecksum ? Stores.sha256(file) : null);
    Target target = fixture.volume();
    server.answer(exchange -> exchange.fileUpTo(file, 30 * WorkerFixture.MIB));
    fixture.load(source, target).willRetry("NetworkError");

    // Were the earlier part fetched again, these zeros would show.
    Arrays.fill(file, 2 * WorkerFixture.MIB, 25 * WorkerFixture.MIB, (byte) 0);
    server.answer(exchange -> exchange.file(file));
    fixture.load(source, target).holds(large);
  }

  @Test
  void aLaterAttemptStartsAgainIfTheFileChanged() {
    byte[] older = WorkerFixture.noise(3, 40 * WorkerFixture.MIB);
    Target target = fixture.volume();
    server.answer(exchange -> exchange.fileUpTo(older, 30 * WorkerFixture.MIB));
    fixture.load(http(server.url("/")), target).willRetry("NetworkError");
    byte[] newer = Arrays.copyOf(WorkerFixture.noise(4, 4096), older.length);
    server.answer(exchange -> exchange.file(newer));
    fixture.load(http(server.url("/")), target).holds(fixture.write("newer", newer));
  }
}
