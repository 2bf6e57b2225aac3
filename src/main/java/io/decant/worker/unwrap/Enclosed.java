package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.TransparentWrapper;
import java.io.Closeable;
import java.io.IOException;

/** A file inside an archive, which it finishes and closes with itself. */
final class Enclosed extends TransparentWrapper {
  private final Check checks;
  private final Closeable reader;
  private final ByteSource archive;

  /** Runs the checks of all that is around the file. */
  interface Check {
    void run() throws IOException;
  }

  Enclosed(ByteSource file, Check checks, Closeable reader, ByteSource archive) {
    super(file);
    this.checks = checks;
    this.reader = reader;
    this.archive = archive;
  }

  @Override
  public void finish() throws IOException {
    checks.run();
  }

  @Override
  public void close() throws IOException {
    try (archive) {
      reader.close();
    }
  }
}
