package io.decant.runtime;

import io.decant.api.Key;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The one queue of all reconcilers. A key added during its own pass gets exactly one more pass, so
 * a burst of events costs little and passes never overlap. It starts paused.
 */
public final class WorkQueue {
  private static final Logger LOG = Logger.getLogger(WorkQueue.class.getName());

  private final ScheduledExecutorService timer;
  private final Backoff backoff;
  private final Function<RuntimeException, Level> severity;

  /** With the time at which each became ready, by {@link System#nanoTime}. */
  private final LinkedHashMap<Pass, Long> ready = new LinkedHashMap<>();

  private final Set<Pass> running = new HashSet<>();
  private final Set<Pass> again = new HashSet<>();
  private final Map<Pass, Integer> failures = new HashMap<>();
  private final Map<Pass, ScheduledFuture<?>> wakeUps = new HashMap<>();
  private final List<Consumer<Pass>> endListeners = new CopyOnWriteArrayList<>();
  private boolean paused = true;
  private volatile Consumer<Pass.Timing> timings = _ -> {};

  /** {@code severity} says how loudly to log what a pass throws. */
  public WorkQueue(
      ScheduledExecutorService timer, Backoff backoff, Function<RuntimeException, Level> severity) {
    this.timer = timer;
    this.backoff = backoff;
    this.severity = severity;
  }

  public void add(Reconciler reconciler, Key key) {
    add(new Pass(reconciler, key));
  }

  private synchronized void add(Pass pass) {
    if (running.contains(pass)) {
      again.add(pass);
    } else if (ready.putIfAbsent(pass, System.nanoTime()) == null) {
      notify();
    }
  }

  /** While paused, keys gather and no pass starts. */
  public synchronized void setPaused(boolean paused) {
    this.paused = paused;
    notifyAll();
  }

  public void reportTo(Consumer<Pass.Timing> timings) {
    this.timings = timings;
  }

  /** The listener hears of a pass's end before the next pass for that key can begin. */
  public void afterEachPass(Consumer<Pass> listener) {
    endListeners.add(listener);
  }

  /** For just before every key that still matters is added again. */
  public synchronized void clearIfPaused() {
    if (paused) {
      ready.clear();
    }
  }

  public synchronized int depth() {
    return ready.size();
  }

  /** Runs passes on the calling thread until it is interrupted. */
  public void work() {
    try {
      while (true) {
        Map.Entry<Pass, Long> next = take();
        next.getKey().within(() -> run(next.getKey(), next.getValue()));
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private void run(Pass pass, long readySince) {
    long began = System.nanoTime();
    Outcome outcome = Reason.INTERNAL_ERROR.outcome("The pass ended abruptly.");
    try {
      outcome = pass.reconciler().reconcile(pass.key());
    } catch (Halt halt) {
      outcome = halt.outcome();
    } catch (RuntimeException fault) {
      LOG.log(severity.apply(fault), fault, () -> "Will retry " + pass.key());
    } finally {
      endListeners.forEach(listener -> listener.accept(pass));
      finish(pass, outcome);
    }
    Duration ran = Duration.ofNanos(System.nanoTime() - began);
    timings.accept(new Pass.Timing(pass, Duration.ofNanos(began - readySince), ran, outcome));
  }

  private synchronized Map.Entry<Pass, Long> take() throws InterruptedException {
    while (paused || ready.isEmpty()) {
      wait();
    }
    Map.Entry<Pass, Long> next = ready.pollFirstEntry();
    running.add(next.getKey());
    return next;
  }

  private synchronized void finish(Pass pass, Outcome outcome) {
    running.remove(pass);
    ScheduledFuture<?> superseded = wakeUps.remove(pass);
    if (superseded != null) {
      superseded.cancel(false);
    }
    if (!(outcome instanceof Outcome.Retry)) {
      failures.remove(pass);
    }
    Duration delay =
        switch (outcome) {
          case Outcome.Retry retry when retry.after() != null -> retry.after();
          case Outcome.Retry _ -> backoff.after(failures.merge(pass, 1, Integer::sum) - 1);
          case Outcome.Waiting waiting -> waiting.recheck();
          case Outcome.Done _, Outcome.Failed _ -> null;
        };
    if (again.remove(pass)) {
      add(pass);
    } else if (delay != null) {
      wakeUps.put(pass, timer.schedule(() -> add(pass), delay.toMillis(), TimeUnit.MILLISECONDS));
    }
  }
}
