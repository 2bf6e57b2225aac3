package io.decant.worker;

import io.decant.protocol.Report;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Progress;
import io.decant.worker.status.Ticker;
import java.time.Duration;
import java.util.Locale;

/** Shows progress on standard error: redrawn in place on a terminal, and otherwise line by line. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final int STANDARD_ERROR = 2;
  private static final String CLEAR_LINE = "\u001b[K";

  private final boolean terminal = Native.Library.C.function("isatty").callInt(STANDARD_ERROR) == 1;
  private final Ticker ticker;

  ProgressBar(Progress progress) {
    this.ticker =
        new Ticker(Duration.ofMillis(terminal ? 200 : 2000), () -> draw(progress.running()));
  }

  private void draw(Report report) {
    if (report.doneBytes() > 0) {
      System.err.print(line(report) + (terminal ? CLEAR_LINE + "\r" : "\n"));
    }
  }

  static String line(Report report) {
    String rate = mebibytes(report.bytesPerSecond()) + "/s";
    if (report.totalBytes() <= 0) {
      return mebibytes(report.doneBytes()) + "  " + rate;
    }
    double share = (double) report.doneBytes() / report.totalBytes();
    int filled = (int) (share * WIDTH);
    long left = (report.totalBytes() - report.doneBytes()) / Math.max(1, report.bytesPerSecond());
    return "[%s%s] %3d%% of %s  %s  %d:%02d left"
        .formatted(
            "#".repeat(filled),
            ".".repeat(WIDTH - filled),
            (int) (share * 100),
            mebibytes(report.totalBytes()),
            rate,
            left / 60,
            left % 60);
  }

  private static String mebibytes(long bytes) {
    return String.format(Locale.ROOT, "%.1f MiB", (double) bytes / Memory.MIB);
  }

  @Override
  public void close() {
    ticker.close();
    if (terminal) {
      System.err.print(CLEAR_LINE);
    }
  }
}
