package io.decant.worker.status;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Holds a job's bytes to a rate that may change while it runs. */
public final class RateLimiter {
  /** How often a changed limit is noticed. */
  private static final long STEP_NANOS = 200_000_000;

  /** A stall of this length, as for a sync, is made up for afterwards. */
  private static final double CREDIT_SECONDS = 0.5;

  private final LongSupplier bytesPerSecond;
  private long limit;
  private long readAt = System.nanoTime() - STEP_NANOS;
  private long settledAt;
  private double owedBytes;

  /** A limit of 0 is none. */
  public RateLimiter(LongSupplier bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  /** Follows a file that holds the limit as a number, or else anything for none. */
  public static RateLimiter following(Path file) {
    return new RateLimiter(
        () -> {
          try {
            return Math.max(0, Long.parseLong(Files.readString(file).strip()));
          } catch (IOException | NumberFormatException none) {
            return 0;
          }
        });
  }

  /** Waits until these bytes are within the limit, and says whether that has changed. */
  synchronized boolean pass(long bytes) {
    long before = limit;
    settle();
    owedBytes += bytes;
    while (limit > 0 && owedBytes > 0 && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos((long) Math.min(STEP_NANOS, owedBytes * 1e9 / limit));
      settle();
    }
    return limit != before;
  }

  private void settle() {
    long now = System.nanoTime();
    owedBytes =
        limit == 0
            ? 0
            : Math.max(owedBytes - limit * ((now - settledAt) / 1e9), -limit * CREDIT_SECONDS);
    settledAt = now;
    if (now - readAt >= STEP_NANOS) {
      limit = bytesPerSecond.getAsLong();
      readAt = now;
    }
  }
}
