package io.decant.worker;

import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.worker.os.Names;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What mirrors, download portals and object stores do to a request. */
class PublishersTest {
  private static final String MODIFIED = "Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT";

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
    server = new ImageServer();
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  private WorkerFixture.Result load(String path) {
    return fixture.load(ImageSourceBuilder.http(server.url(path)));
  }

  /** Sends each request for {@code /disk} to a mirror that it has not named before. */
  private void redirectToMirrors(ImageServer.Handler mirrors) {
    var turn = new AtomicInteger();
    server.answer(
        exchange -> {
          if (exchange.target().equals("/disk")) {
            exchange.reply(302, "", "Location: /mirror" + turn.incrementAndGet());
          } else {
            mirrors.handle(exchange);
          }
        });
  }

  /** Gives up to {@code length} bytes, under an ETag that only this mirror uses. */
  private static void serve(ImageServer.Exchange exchange, byte[] file, int length, String header)
      throws IOException {
    int start = exchange.start();
    exchange.head(
        206,
        file.length - start,
        "ETag: \"" + exchange.target() + "\"",
        header,
        "Content-Range: bytes %d-%d/%d".formatted(start, file.length - 1, file.length));
    exchange.socket().getOutputStream().write(file, start, Math.min(length, file.length - start));
  }

  @Test
  void anImportStaysWithItsMirror() {
    redirectToMirrors(exchange -> serve(exchange, bytes, MIB, "A: b"));
    load("/disk").holds(disk);
    assertThat(server.requests().stream().map(ImageServer.Exchange::target).distinct())
        .containsExactly("/disk", "/mirror1");
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 404, 503, 206})
  void anotherMirrorGoesOnWhereOneFailed(int failure) {
    redirectToMirrors(
        exchange -> {
          if (exchange.target().equals("/mirror1") && exchange.start() > 0) {
            if (failure == 206) {
              serve(exchange, bytes, 0, MODIFIED);
            } else {
              exchange.reply(failure, "");
            }
          } else {
            serve(exchange, bytes, 3 * MIB, MODIFIED);
          }
        });
    load("/disk").holds(disk);
    assertThat(server.requests().getLast().target()).isEqualTo("/mirror2");
    assertThat(server.requests()).filteredOn(each -> each.start() == 0).hasSize(2);
  }

  @Test
  void aMirrorThatMayHaveAnotherFileIsReadFromItsStart() {
    byte[] older = WorkerFixture.noise(2, bytes.length);
    redirectToMirrors(
        exchange -> {
          if (exchange.target().equals("/mirror1")) {
            exchange.reply(404, "");
          } else if (!exchange.target().equals("/mirror2")) {
            serve(exchange, bytes, 3 * MIB, "A: b");
          } else if (exchange.start() == 0) {
            serve(exchange, older, 3 * MIB, "A: b");
          }
        });
    load("/disk").holds(disk);
  }

  @Test
  void aRedirectsCookieFollowsItToItsOwnHostOnly() throws IOException {
    try (var other = new ImageServer("127.0.0.2", null).answer(exchange -> exchange.file(bytes))) {
      server.answer(
          exchange -> {
            if (exchange.target().equals("/disk")) {
              exchange.reply(
                  302,
                  "",
                  "Location: /confirm",
                  "Set-Cookie: a=1; Max-Age=60",
                  "set-cookie: b=2",
                  "Set-Cookie: c=3; Path=/shop");
            } else if (Set.of(exchange.header("Cookie").split("; ", -1))
                .equals(Set.of("own=0", "a=1", "b=2"))) {
              exchange.reply(302, "", "Location: " + other.url("/"));
            } else {
              exchange.reply(403, "");
            }
          });
      fixture
          .load(ImageSourceBuilder.http(server.url("/disk")).header("Cookie: own=0"))
          .holds(disk);
      assertThat(other.requests().getFirst().header("Cookie")).isEmpty();
    }
  }

  @Test
  void bracketsAndLettersOfAnyAlphabetAreEscapedOnce() {
    server.answer(
        exchange -> {
          if (exchange.target().equals("/%C3%BC%5B1%5D.img?a%5B%5D=%E6%97%A5")) {
            exchange.reply(302, "", "Location: " + Names.raw("/é [2].img"));
          } else if (exchange.target().equals("/%C3%A9%20%5B2%5D.img")
              || exchange.target().equals("http://xn--bcher-kva.invalid/")) {
            exchange.file(bytes);
          } else {
            exchange.reply(404, "");
          }
        });
    load("/ü[1].img?a[]=日").holds(disk);
    fixture
        .load(ImageSourceBuilder.http("http://bücher.invalid/").proxy(server.url(""), ""))
        .holds(disk);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "Mon, 01 Jan 2024 00:00:01 GMT"})
  void aServerIsLeftAloneForAsLongAsItAsks(String retryAfter) {
    var openAt = new AtomicLong();
    server.answer(
        exchange -> {
          openAt.compareAndSet(0, System.nanoTime() + Duration.ofSeconds(1).toNanos());
          if (System.nanoTime() < openAt.get()) {
            exchange.reply(
                429, "", "Retry-After: " + retryAfter, "Date: Mon, 01 Jan 2024 00:00:00 GMT");
          } else {
            exchange.file(bytes);
          }
        });
    load("/disk").holds(disk);
    assertThat(server.requests()).hasSize(2);
  }

  private ImageSourceBuilder s3(String url) {
    return new ImageSourceBuilder(ImageSource.Kind.S3, url)
        .credentials(fixture.mount("s3", "accessKeyId", "id", "secretKey", "key"));
  }

  @Test
  void aStoresOwnErrorIsShown() {
    server.answer(
        exchange ->
            exchange.reply(
                403,
                "<Error><Code>InvalidObjectState</Code><Message>It is archived</Message><StringToSign>secret</StringToSign></Error>"));
    WorkerFixture.Result result = fixture.load(s3(server.url("/bucket/key")));
    result.willRetry("HttpError", "403", "InvalidObjectState: It is archived");
    assertThat(result.report().message()).doesNotContain("secret");
  }

  @Test
  void aStoreIsAskedAgainInTheRegionThatItNames() {
    server.answer(
        exchange -> {
          if (exchange.header("Authorization").contains("/garage/s3/")) {
            exchange.file(bytes);
          } else {
            exchange.reply(
                400,
                "<Error><Code>AuthorizationHeaderMalformed</Code><Region>garage</Region></Error>");
          }
        });
    fixture.load(s3(server.url("/bucket/key"))).holds(disk);
  }

  /** The server here is a proxy that answers in Amazon's place. */
  @ParameterizedTest
  @CsvSource({"301, A: b", "307, Location: http://bucket.s3-eu-west-1.amazonaws.com/key"})
  void amazonsHostFollowsTheBucketsRegion(int status, String header) {
    server.answer(
        exchange -> {
          if (exchange.target().equals("http://bucket.s3.eu-west-1.amazonaws.com/key")
              && exchange.header("Authorization").contains("/eu-west-1/s3/")) {
            exchange.fileUpTo(bytes, exchange.start() + 4 * MIB);
          } else {
            exchange.reply(status, "", "x-amz-bucket-region: eu-west-1", header);
          }
        });
    fixture.load(s3("http://bucket.s3.amazonaws.com/key").proxy(server.url(""), "")).holds(disk);
    assertThat(server.requests()).hasSize(3);
  }
}
