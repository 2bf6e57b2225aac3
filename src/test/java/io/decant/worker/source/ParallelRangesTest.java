package io.decant.worker.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.worker.io.ByteSource;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ParallelRangesTest {
  private final byte[] file = WorkerFixture.noise(1, 40 * WorkerFixture.MIB + 17);

  /** A first connection that trickles, which is what calls for more. */
  private void trickle(ImageServer.Exchange exchange) throws IOException, InterruptedException {
    exchange.fileUpTo(file, 0);
    for (int at = 0; at < file.length; at += 1000) {
      Thread.sleep(20);
      exchange.socket().getOutputStream().write(file, at, 1000);
    }
  }

  private static ByteSource open(ImageServer server) throws IOException {
    var http = new Http(ImageSourceBuilder.http("").build(), WorkerFixture.HASTY, new Progress());
    var request = new Http.Request(Urls.parse(server.url("/")), Map.of(), Credentials.NONE);
    return new ParallelRanges(new HttpSource(http, request, false), 0, Duration.ofMillis(50));
  }

  /** Its first connection trickles, and the handler answers the others. */
  private ImageServer slowAtFirst(ImageServer.Handler later) throws IOException {
    var server = new ImageServer();
    return server.answer(
        exchange -> {
          if (server.requests().size() == 1) {
            trickle(exchange);
          } else {
            later.handle(exchange);
          }
        });
  }

  private void assertReadsWhole(ByteSource source) throws IOException {
    ByteBuffer all = Memory.allocate(file.length + 1);
    source.fill(all);
    assertThat(all.flip().mismatch(ByteBuffer.wrap(file))).isEqualTo(-1);
  }

  @Test
  void aSlowConnectionGivesWayToRangesThatSurviveDropsAndJumps() throws IOException {
    try (var server =
            slowAtFirst(
                exchange -> exchange.fileUpTo(file, exchange.start() + 4 * WorkerFixture.MIB));
        ByteSource source = open(server)) {
      assertReadsWhole(source);
      assertThat(server.requests().subList(1, 5))
          .allMatch(each -> each.header("Range").matches("bytes=\\d+-\\d+"));
      source.seek(5);
      ByteBuffer some = Memory.allocate(100);
      source.fill(some);
      assertThat(some.flip()).isEqualTo(ByteBuffer.wrap(file, 5, 100));
    }
  }

  @Test
  void aServerThatRefusesTheRangesIsReadOverOneConnectionAgain() throws IOException {
    try (var server =
            slowAtFirst(
                exchange -> {
                  if (exchange.header("Range").endsWith("-")) {
                    exchange.file(file);
                  } else {
                    exchange.reply(429, "");
                  }
                });
        ByteSource source = open(server)) {
      assertReadsWhole(source);
    }
  }

  @Test
  void aRangeOfAnotherVersionIsRefused() throws IOException {
    try (var server = slowAtFirst(exchange -> exchange.file(new byte[file.length]));
        ByteSource source = open(server)) {
      assertThatThrownBy(() -> source.fill(Memory.allocate(file.length)))
          .hasMessageContaining("changed while");
    }
  }
}
