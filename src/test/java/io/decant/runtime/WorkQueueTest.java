package io.decant.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.decant.api.Key;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WorkQueueTest {
  private static final Key KEY = new Key("ns", "a");

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final WorkQueue queue =
      new WorkQueue(timer, new Backoff(Duration.ofMillis(1), Duration.ofMillis(8)), _ -> Level.OFF);
  private final AtomicInteger passes = new AtomicInteger();

  @BeforeEach
  void startThreads() {
    IntStream.range(0, 4).forEach(_ -> threads.execute(queue::work));
  }

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
    timer.shutdownNow();
  }

  @Test
  void aBurstDuringAPassCostsOneMorePassAndNoneOverlaps() {
    Semaphore proceed = new Semaphore(0);
    Reconciler slow =
        _ -> {
          passes.incrementAndGet();
          proceed.acquireUninterruptibly();
          return Outcome.done();
        };
    queue.setPaused(false);
    queue.add(slow, KEY);
    await().until(() -> passes.get() == 1);

    IntStream.range(0, 50).forEach(_ -> queue.add(slow, KEY));
    await().during(Duration.ofMillis(100)).until(() -> passes.get() == 1);

    proceed.release(100);
    await().during(Duration.ofMillis(100)).until(() -> passes.get() == 2);
  }

  @Test
  void retriesAndExceptionsComeBackUntilThePassSucceeds() {
    queue.setPaused(false);
    queue.add(
        _ ->
            switch (passes.incrementAndGet()) {
              case 1 -> new Outcome.Retry("Busy", "Busy.");
              case 2 -> throw new IllegalStateException();
              case 3 -> throw Halt.retry("Busy", "Busy.");
              case 4 -> new Outcome.Waiting("Soon", "Soon.", Duration.ofMillis(1));
              default -> new Outcome.Failed("Never", "Never.");
            },
        KEY);
    await().during(Duration.ofMillis(100)).until(() -> passes.get() == 5);
  }

  @Test
  void keysGatherWhilePaused() {
    Reconciler counting =
        _ -> {
          passes.incrementAndGet();
          return Outcome.done();
        };
    queue.add(counting, KEY);
    queue.add(counting, KEY);
    queue.add(counting, new Key("ns", "b"));
    await().during(Duration.ofMillis(100)).until(() -> queue.depth() == 2 && passes.get() == 0);

    queue.setPaused(false);
    await().until(() -> passes.get() == 2);
  }

  @Test
  void backoffDoublesUpToItsCeiling() {
    Backoff backoff = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(1));
    assertThat(IntStream.of(0, 1, 4, 5, 1000).mapToObj(n -> backoff.after(n).toSeconds()))
        .containsExactly(2L, 4L, 32L, 60L, 60L);
  }
}
