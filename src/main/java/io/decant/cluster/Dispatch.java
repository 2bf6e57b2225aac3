package io.decant.cluster;

import io.decant.api.Meta;
import io.decant.reconcile.WorkQueue;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Runs the queue while the caches are synced, the lease is held and no other importer runs. */
@ApplicationScoped
public class Dispatch {
  private static final Logger LOG = Logger.getLogger(Dispatch.class.getName());

  private final Settings settings;
  private final Watches watches;
  private final WorkQueue queue;
  private final Leadership leadership;
  private final UpstreamGuard upstream;
  private final ExecutorService pool;
  private final ScheduledExecutorService scheduler;
  private final List<Future<?>> timers = new CopyOnWriteArrayList<>();
  private boolean campaigning;
  private boolean led;
  private Optional<String> standDown = Optional.empty();

  @Inject
  Dispatch(
      Settings settings,
      Watches watches,
      WorkQueue queue,
      Leadership leadership,
      UpstreamGuard upstream,
      @Blocking ExecutorService pool,
      ScheduledExecutorService scheduler) {
    this.settings = settings;
    this.watches = watches;
    this.queue = queue;
    this.leadership = leadership;
    this.upstream = upstream;
    this.pool = pool;
    this.scheduler = scheduler;
  }

  /** Why Decant does nothing, if another importer is the cause. */
  public synchronized Optional<String> standDown() {
    return standDown;
  }

  void start() {
    watches.start();
    for (int thread = 0; thread < settings.reconcileThreads(); thread++) {
      pool.execute(queue::work);
    }
    every(Duration.ofMillis(250), this::review);
    every(settings.resyncPeriod(), this::resync);
  }

  void stop() {
    timers.forEach(timer -> timer.cancel(false));
    queue.setPaused(true);
    leadership.resign();
    watches.stop();
    pool.shutdownNow();
  }

  private void resync() {
    // A follower would otherwise hold the key of every object that ever existed.
    queue.clearIfPaused();
    watches.resync();
  }

  private synchronized void review() {
    if (!campaigning) {
      if (!watches.unsynced().isEmpty()) {
        return;
      }
      campaigning = true;
      leadership.campaign();
    }
    if (led != leadership.leading()) {
      led = !led;
      LOG.info(led ? "This replica leads." : "This replica lost the lease and stands by.");
    }
    Optional<String> cause =
        upstream
            .rival()
            .map(
                pod ->
                    "KubeVirt's Containerized Data Importer is running (pod "
                        + Meta.key(pod)
                        + "), so Decant does nothing until it is removed.");
    if (!cause.equals(standDown)) {
      standDown = cause;
      LOG.warning(cause.orElse("The other importer is gone, and Decant resumes."));
    }
    queue.setPaused(!led || cause.isPresent());
  }

  /** Runs a short task periodically on every replica, leader or not. */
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
}
