package io.decant.runtime;

import java.time.Duration;

/**
 * How long the controller bears with silence.
 *
 * @param lease how long after the leader's last renewal another replica may take over
 * @param watchGap how long a watch may stay down before the replica counts as dead
 */
public record Deadlines(Duration lease, Duration watchGap) {
  public static final Deadlines STANDARD =
      new Deadlines(Duration.ofSeconds(15), Duration.ofMinutes(3));

  /**
   * How long a renewal lets the leader write. The rest is for writes in flight, and for clock skew.
   */
  Duration term() {
    return lease.multipliedBy(2).dividedBy(3);
  }
}
