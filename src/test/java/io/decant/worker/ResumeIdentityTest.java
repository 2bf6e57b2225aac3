package io.decant.worker;

import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Job;
import io.decant.protocol.Target;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two files of one size and validator, which only a part of the request tells apart. */
class ResumeIdentityTest {
  enum Selector {
    QUERY,
    USER_IN_URL,
    HEADER,
    SECRET_HEADER,
    USER_IN_SECRET
  }

  private final byte[] first = WorkerFixture.noise(1, 40 * MIB);

  @TempDir Path folder;
  private WorkerFixture fixture;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
  }

  private ImageSourceBuilder select(Selector selector, ImageServer server, String value) {
    ImageSourceBuilder plain = ImageSourceBuilder.http(server.url("/"));
    return switch (selector) {
      case QUERY -> ImageSourceBuilder.http(server.url("/?id=" + value));
      case USER_IN_URL -> ImageSourceBuilder.http("http://" + value + ":x@" + server.host() + "/");
      case HEADER -> plain.header("Image: " + value);
      case SECRET_HEADER -> plain.secretHeaders(fixture.mount("headers", "h", "Image: " + value));
      case USER_IN_SECRET ->
          plain.credentials(fixture.mount("login", "accessKeyId", value, "secretKey", "x"));
    };
  }

  @ParameterizedTest
  @EnumSource
  void anotherSelectionStartsAgainAndTheSameOneResumes(Selector selector) throws IOException {
    byte[] second = first.clone();
    second[MIB]++;
    Target target = fixture.volume();
    try (var server = new ImageServer().answer(exchange -> exchange.fileUpTo(first, 20 * MIB))) {
      fixture.load(select(selector, server, "private-a"), target).willRetry("NetworkError");
      server.answer(exchange -> exchange.fileUpTo(second, 30 * MIB));
      fixture.load(select(selector, server, "private-b"), target).willRetry("NetworkError");
      assertThat(fixture.sh("cat $1/.decant-*/checkpoint", target.volume().path()))
          .doesNotContain("private");
      server.answer(exchange -> exchange.file(second));
      fixture
          .load(select(selector, server, "private-b"), target)
          .holds(fixture.write("second", second));
      assertThat(server.requests().getLast().start()).isGreaterThan(25 * MIB);
    }
  }

  @Test
  void aLocalFileThatWasWrittenBehindItsTimeStartsAgain() {
    Path file = fixture.write("file", first);
    Target target = fixture.volume();
    var killed =
        new Progress() {
          @Override
          public synchronized void advance(long bytes) {
            super.advance(bytes);
            if (done() > 30 * MIB) {
              throw new UncheckedIOException(new InterruptedIOException());
            }
          }
        };
    new Worker(folder, WorkerFixture.HASTY, killed)
        .run(new Job.Import(ImageSourceBuilder.file(file).build(), Job.Content.DISK, target));
    fixture.sh("touch -r file time; echo new 1<>file; touch -r time file");
    fixture.load(ImageSourceBuilder.file(file), target).holds(file);
  }
}
