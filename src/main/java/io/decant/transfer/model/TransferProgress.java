package io.decant.transfer.model;

import io.decant.protocol.Report;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A worker's latest figures. Each is null while it is unknown.
 *
 * @param preallocated whether the finished disk is fully allocated
 */
public record TransferProgress(
    @Nullable Long bytesDone,
    @Nullable Long bytesTotal,
    @Nullable Long bytesPerSecond,
    boolean preallocated) {

  public static final TransferProgress NONE = new TransferProgress(null, null, null, false);

  public static TransferProgress of(Report report, boolean preallocated) {
    return new TransferProgress(
        report.doneBytes(),
        report.totalBytes() < 0 ? null : report.totalBytes(),
        report.bytesPerSecond(),
        preallocated);
  }

  TransferProgress stopped() {
    return new TransferProgress(bytesDone, bytesTotal, null, preallocated);
  }

  /** Never 100, which only success shows. */
  public Optional<Double> percent() {
    return bytesDone == null || bytesTotal == null || bytesTotal <= 0
        ? Optional.empty()
        : Optional.of(Math.min(99.99, Math.floor(1e4 * bytesDone / bytesTotal) / 100));
  }

  public Optional<Long> secondsLeft() {
    return bytesDone == null
            || bytesTotal == null
            || bytesPerSecond == null
            || bytesPerSecond <= 0
            || bytesTotal < bytesDone
        ? Optional.empty()
        : Optional.of(Math.ceilDiv(bytesTotal - bytesDone, bytesPerSecond));
  }

  String percentage() {
    return percent().map(percent -> String.format(Locale.ROOT, "%.2f%%", percent)).orElse("N/A");
  }
}
