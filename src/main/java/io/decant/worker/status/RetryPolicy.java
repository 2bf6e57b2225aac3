package io.decant.worker.status;

import java.io.InterruptedIOException;
import java.time.Duration;

/**
 * How long the worker bears with the network before it leaves the retry to the controller.
 *
 * @param stall the longest silence on a connection
 * @param attempts tries in a row that bring no new byte
 * @param firstPause the wait before the second try; it doubles each time
 * @param peer how long one end of a copy waits for the other to appear
 */
public record RetryPolicy(Duration stall, int attempts, Duration firstPause, Duration peer) {
  public static final RetryPolicy DEFAULT =
      new RetryPolicy(Duration.ofSeconds(30), 5, Duration.ofMillis(250), Duration.ofMinutes(10));

  /** Shows the fault and waits, or throws it if {@code failures} has used up the attempts. */
  public void pauseOrThrow(Failure fault, int failures, Progress progress)
      throws Failure, InterruptedIOException {
    if (failures >= attempts) {
      throw fault;
    }
    progress.fault("%s; retry %d of %d".formatted(fault.getMessage(), failures, attempts - 1));
    sleep(firstPause.multipliedBy(1L << (failures - 1)));
  }

  public static void sleep(Duration time) throws InterruptedIOException {
    try {
      Thread.sleep(time);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
