package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.FileSource;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Metered;
import io.decant.worker.io.StreamSource;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import java.io.IOException;
import java.util.Map;

/** Where an import's bytes come from. An upload is one that can be opened only once. */
public interface Origin {
  /** The path that means standard input. */
  String STANDARD_INPUT = "-";

  /**
   * An open file.
   *
   * @param declaredType its Content-Type, or empty
   * @param isMember whether the request's member has selected this file, and not one inside it
   */
  record Opened(ByteSource bytes, String declaredType, boolean isMember) {}

  /** Opens the file at its start, begins the journal, and counts what is fetched as progress. */
  Opened open(Journal journal) throws IOException;

  /** Whether {@link #open} can be called again. */
  default boolean repeatable() {
    return true;
  }

  /** {@code version} is as for {@link Journal#begin}. */
  static Origin once(ByteSource stream, String version, Progress progress) {
    return new Origin() {
      @Override
      public Opened open(Journal journal) throws IOException {
        journal.begin(version);
        return new Opened(new Metered(stream, progress), "", false);
      }

      @Override
      public boolean repeatable() {
        return false;
      }
    };
  }

  static Origin of(ImageSource source, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    if (source.kind() == ImageSource.Kind.FILE) {
      return source.url().equals(STANDARD_INPUT)
          ? once(new StreamSource(System.in, ByteSource.UNKNOWN), "", progress)
          : journal -> opened(openFile(source.url()), "", journal, progress);
    }
    if (source.kind() == ImageSource.Kind.REGISTRY) {
      return new Registry(source, retryPolicy, progress);
    }
    var http = new Http(source, retryPolicy, progress);
    Http.Request request = request(source, http);
    return journal -> {
      var file = new HttpSource(http, request, false);
      if (source.url().equals(ImageSource.PULLED_DISK)) {
        var environment =
            new Http.Request(
                Urls.parse(ImageSource.PULLED_ENVIRONMENT), Map.of(), Credentials.NONE);
        progress.labels(
            Registry.labels(
                new String(http.document(environment, 1 << 20), UTF_8).lines().toList()));
      }
      return opened(ParallelRanges.over(file), file.contentType(), journal, progress);
    };
  }

  private static Opened opened(
      ByteSource file, String declaredType, Journal journal, Progress progress) throws IOException {
    journal.begin(file.version());
    return new Opened(new Metered(file, progress), declaredType, false);
  }

  /** What changes when a remote image does: its digest, ETag or time. Empty if it has none. */
  static String revision(ImageSource source, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    if (source.kind() == ImageSource.Kind.REGISTRY) {
      return new Registry(source, retryPolicy, progress).digest();
    }
    var http = new Http(source, retryPolicy, progress);
    try (var file = new HttpSource(http, request(source, http), false)) {
      return file.validator();
    }
  }

  private static Http.Request request(ImageSource source, Http http) throws Failure {
    return switch (source.kind()) {
      case HTTP -> new Http.Request(Urls.parse(source.url()), Map.of(), new Headers(source));
      case S3 -> S3.request(source);
      case GCS -> Gcs.request(source, http);
      case REGISTRY, FILE, BLANK -> throw Urls.invalid(source.url(), "it is not one remote file");
    };
  }

  private static ByteSource openFile(String path) throws IOException {
    try {
      return new FileSource(OpenFile.forReading(path));
    } catch (OsError e) {
      throw Failure.permanent("InvalidSource", Failure.describe(e));
    }
  }
}
