package io.decant.runtime;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Runs short tasks periodically on every replica, leader or not. */
@ApplicationScoped
public class PeriodicTasks {
  private static final Logger LOG = Logger.getLogger(PeriodicTasks.class.getName());

  private final ScheduledExecutorService scheduler;
  private final List<Future<?>> timers = new CopyOnWriteArrayList<>();

  @Inject
  PeriodicTasks(ScheduledExecutorService scheduler) {
    this.scheduler = scheduler;
  }

  public void every(Duration period, Runnable task) {
    Runnable guarded =
        () -> {
          try {
            task.run();
          } catch (RuntimeException fault) {
            // A periodic task that throws would never run again.
            LOG.log(Level.WARNING, "A periodic task failed", fault);
          }
        };
    long millis = period.toMillis();
    timers.add(scheduler.scheduleWithFixedDelay(guarded, millis, millis, TimeUnit.MILLISECONDS));
  }

  public void stop() {
    timers.forEach(timer -> timer.cancel(false));
  }
}
