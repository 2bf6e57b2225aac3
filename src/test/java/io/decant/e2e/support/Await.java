package io.decant.e2e.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Polling with one patience for all cluster tests. */
public final class Await {
  /** Long, because it ends only tests that fail, and machines are often busy. */
  public static final Duration PATIENCE =
      Duration.ofSeconds(
          Long.parseLong(System.getenv().getOrDefault("DECANT_PATIENCE", "240").strip()));

  private Await() {}

  /** Returns the first value that passes. */
  public static <T> T until(String what, Callable<T> read, Predicate<? super T> passes) {
    return polling(what).until(read, passes);
  }

  public static void until(String what, Callable<Boolean> condition) {
    polling(what).until(condition);
  }

  /** For a condition that is costly to check. */
  public static void until(String what, Duration interval, Callable<Boolean> condition) {
    polling(what).pollInterval(interval).until(condition);
  }

  public static void asserted(ThrowingRunnable assertions) {
    polling("assertions").untilAsserted(assertions);
  }

  /** Fails if the assertions do at any time within the period. */
  public static void throughout(Duration period, ThrowingRunnable assertions) {
    polling("assertions that keep holding").failFast(assertions).during(period).until(() -> true);
  }

  private static ConditionFactory polling(String what) {
    return Awaitility.await(what)
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(300))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }
}
