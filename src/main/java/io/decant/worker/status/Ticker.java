package io.decant.worker.status;

import java.time.Duration;

/** Does something now and at each interval, until it is closed. */
public final class Ticker implements AutoCloseable {
  private final Runnable tick;
  private boolean closed;

  public Ticker(Duration interval, Runnable tick) {
    this.tick = tick;
    tick.run();
    Thread.ofPlatform().daemon().name("ticker").start(() -> tickEvery(interval));
  }

  private synchronized void tickEvery(Duration interval) {
    try {
      while (!closed) {
        wait(interval.toMillis());
        if (!closed) {
          tick.run();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** No tick follows. */
  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }
}
