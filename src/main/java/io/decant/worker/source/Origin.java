package io.decant.worker.source;

import io.decant.protocol.ImageSource;
import io.decant.worker.io.FileSource;
import io.decant.worker.io.Metered;
import io.decant.worker.io.Source;
import io.decant.worker.io.StreamSource;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Patience;
import io.decant.worker.status.Progress;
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
   */
  record Opened(Source bytes, String declaredType) {}

  /** Opens the file at its start, and counts what is fetched as progress. */
  Opened open() throws IOException;

  /** Whether {@link #open} can be called again. */
  default boolean repeatable() {
    return true;
  }

  static Origin once(Source stream, Progress progress) {
    return new Origin() {
      @Override
      public Opened open() {
        return new Opened(new Metered(stream, progress), "");
      }

      @Override
      public boolean repeatable() {
        return false;
      }
    };
  }

  static Origin of(ImageSource source, Patience patience, Progress progress) throws IOException {
    if (source.kind() == ImageSource.Kind.FILE) {
      return source.url().equals(STANDARD_INPUT)
          ? once(new StreamSource(System.in, Source.UNKNOWN), progress)
          : () -> new Opened(new Metered(openFile(source.url()), progress), "");
    }
    if (source.kind() == ImageSource.Kind.REGISTRY) {
      return new Registry(source, patience, progress);
    }
    var http = new Http(source, patience, progress);
    Http.Request request = request(source, http);
    return () -> {
      var file = new HttpSource(http, request, false);
      return new Opened(new Metered(ParallelRanges.over(file), progress), file.contentType());
    };
  }

  /** What changes when a remote image does: its digest, ETag or time. Empty if it has none. */
  static String revision(ImageSource source, Patience patience, Progress progress)
      throws IOException {
    if (source.kind() == ImageSource.Kind.REGISTRY) {
      return new Registry(source, patience, progress).digest();
    }
    var http = new Http(source, patience, progress);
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

  private static Source openFile(String path) throws IOException {
    try {
      return new FileSource(OpenFile.forReading(path));
    } catch (OsError e) {
      throw Failure.permanent("InvalidSource", Failure.describe(e));
    }
  }
}
