package io.decant.worker.tree;

import io.decant.worker.os.Stat;
import io.decant.worker.status.RetryPolicy;
import java.io.InterruptedIOException;
import java.time.Duration;

/**
 * A write in the same tick as the one before it leaves a file's times as they are. So a copy looks
 * at the times, lets a tick pass, and only then reads. It compares no clocks, since a file server
 * has its own.
 */
public final class ClockTick {
  /** Twice the kernel's longest tick. */
  private static final Duration FINE = Duration.ofMillis(20);

  /** Some filesystems keep whole seconds, and FAT every other one. */
  private static final Duration COARSE = Duration.ofSeconds(2).plus(FINE);

  private ClockTick() {}

  /** Waits out one tick of the filesystem that holds this file. */
  public static void await(Stat file) throws InterruptedIOException {
    RetryPolicy.sleep(file.changed().nanos() == 0 ? COARSE : FINE);
  }
}
