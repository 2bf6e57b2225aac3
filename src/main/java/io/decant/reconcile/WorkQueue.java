package io.decant.reconcile;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The one queue of all reconcilers. A key added during its own pass gets exactly one more pass, so
 * a burst of events costs little and passes never overlap. It starts paused.
 */
public final class WorkQueue {
  private static final Logger LOG = Logger.getLogger(WorkQueue.class.getName());

  private record Item(Reconciler reconciler, Key key) {}

  private final ScheduledExecutorService timer;
  private final Backoff backoff;
  private final Function<RuntimeException, Level> severity;

  private final LinkedHashSet<Item> ready = new LinkedHashSet<>();
  private final Set<Item> running = new HashSet<>();
  private final Set<Item> again = new HashSet<>();
  private final Map<Item, Integer> failures = new HashMap<>();
  private final Map<Item, ScheduledFuture<?>> wakeUps = new HashMap<>();
  private boolean paused = true;

  /** {@code severity} says how loudly to log what a pass throws. */
  public WorkQueue(
      ScheduledExecutorService timer, Backoff backoff, Function<RuntimeException, Level> severity) {
    this.timer = timer;
    this.backoff = backoff;
    this.severity = severity;
  }

  public void add(Reconciler reconciler, Key key) {
    add(new Item(reconciler, key));
  }

  private synchronized void add(Item item) {
    if (running.contains(item)) {
      again.add(item);
    } else if (ready.add(item)) {
      notify();
    }
  }

  /** While paused, keys gather and no pass starts. */
  public synchronized void setPaused(boolean paused) {
    this.paused = paused;
    notifyAll();
  }

  public synchronized int depth() {
    return ready.size();
  }

  /** Runs passes on the calling thread until it is interrupted. */
  public void work() {
    try {
      while (true) {
        Item item = take();
        Outcome outcome = new Outcome.Retry("InternalError", "The pass ended abruptly.");
        try {
          outcome = item.reconciler().reconcile(item.key());
        } catch (Halt halt) {
          outcome = halt.outcome();
        } catch (RuntimeException fault) {
          LOG.log(severity.apply(fault), fault, () -> "Will retry " + item.key());
        } finally {
          finish(item, outcome);
        }
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized Item take() throws InterruptedException {
    while (paused || ready.isEmpty()) {
      wait();
    }
    Item item = ready.removeFirst();
    running.add(item);
    return item;
  }

  private synchronized void finish(Item item, Outcome outcome) {
    running.remove(item);
    ScheduledFuture<?> superseded = wakeUps.remove(item);
    if (superseded != null) {
      superseded.cancel(false);
    }
    if (!(outcome instanceof Outcome.Retry)) {
      failures.remove(item);
    }
    Duration delay =
        switch (outcome) {
          case Outcome.Retry retry when retry.after() != null -> retry.after();
          case Outcome.Retry _ -> backoff.after(failures.merge(item, 1, Integer::sum) - 1);
          case Outcome.Waiting waiting -> waiting.recheck();
          case Outcome.Done _, Outcome.Failed _ -> null;
        };
    if (again.remove(item)) {
      add(item);
    } else if (delay != null) {
      wakeUps.put(item, timer.schedule(() -> add(item), delay.toMillis(), TimeUnit.MILLISECONDS));
    }
  }
}
