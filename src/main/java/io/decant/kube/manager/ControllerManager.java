package io.decant.kube.manager;

import io.decant.api.Meta;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Blocking;
import io.decant.runtime.Leadership;
import io.decant.runtime.PeriodicTasks;
import io.decant.runtime.Settings;
import io.decant.runtime.WorkQueue;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.logging.Logger;

/** Runs the queue while the caches are synced, the lease is held and no other importer runs. */
@ApplicationScoped
public class ControllerManager {
  private static final Logger LOG = Logger.getLogger(ControllerManager.class.getName());

  private final Settings settings;
  private final Watches watches;
  private final WorkQueue queue;
  private final Leadership leadership;
  private final UpstreamDetector upstream;
  private final ExecutorService pool;
  private final PeriodicTasks tasks;
  private boolean campaigning;
  private boolean led;
  private Optional<String> standDown = Optional.empty();

  @Inject
  ControllerManager(
      Settings settings,
      Watches watches,
      WorkQueue queue,
      Leadership leadership,
      UpstreamDetector upstream,
      @Blocking ExecutorService pool,
      PeriodicTasks tasks) {
    this.settings = settings;
    this.watches = watches;
    this.queue = queue;
    this.leadership = leadership;
    this.upstream = upstream;
    this.pool = pool;
    this.tasks = tasks;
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
    tasks.every(Duration.ofMillis(250), this::review);
    tasks.every(settings.resyncPeriod(), this::resync);
  }

  void stop() {
    tasks.stop();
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
}
