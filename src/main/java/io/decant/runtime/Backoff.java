package io.decant.runtime;

import java.time.Duration;

/** A delay that doubles with each failure, up to a ceiling. */
public record Backoff(Duration first, Duration ceiling) {
  public Duration after(int earlierFailures) {
    Duration delay = first.multipliedBy(1L << Math.clamp(earlierFailures, 0, 30));
    return delay.compareTo(ceiling) < 0 ? delay : ceiling;
  }
}
