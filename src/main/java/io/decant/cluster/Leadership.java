package io.decant.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Holds the Lease that lets one replica write. The others keep warm caches and stand by. */
@ApplicationScoped
public class Leadership {
  private static final Logger LOG = Logger.getLogger(Leadership.class.getName());
  private static final String LEASE = "decant-controller";

  private final KubernetesClient client;
  private final Settings settings;
  private final ExecutorService pool;
  private volatile boolean leading;
  private volatile boolean stopped;
  private volatile @Nullable LeaderElector elector;

  @Inject
  Leadership(KubernetesClient client, Settings settings, @Blocking ExecutorService pool) {
    this.client = client;
    this.settings = settings;
    this.pool = pool;
  }

  public boolean leading() {
    return leading;
  }

  void require() {
    if (!leading) {
      throw new Stale("This replica does not hold the lease.");
    }
  }

  /** Stands for election, again after each lost term, and calls back at every change. */
  void campaign(Runnable onChange) {
    if (stopped) {
      return;
    }
    // The pod's name alone lets a restarted container resume its own lease at once.
    var lock = new LeaseLock(settings.namespace(), LEASE, settings.podName());
    var config =
        new LeaderElectionConfigBuilder()
            .withName(LEASE)
            .withLock(lock)
            .withLeaseDuration(Duration.ofSeconds(15))
            .withRenewDeadline(Duration.ofSeconds(10))
            .withRetryPeriod(Duration.ofSeconds(1))
            .withLeaderCallbacks(
                new LeaderCallbacks(() -> set(true, onChange), () -> set(false, onChange), _ -> {}))
            .build();
    var term = new LeaderElector(client, config, pool);
    elector = term;
    var _ =
        term.start()
            .whenCompleteAsync(
                (_, _) -> {
                  set(false, onChange);
                  campaign(onChange);
                },
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, pool));
  }

  /** Stops writing and hands the lease over, so that a successor need not wait for it to expire. */
  void resign() {
    stopped = true;
    leading = false;
    LeaderElector term = elector;
    if (term != null) {
      try {
        term.release();
      } catch (KubernetesClientException unreachable) {
        LOG.log(Level.FINE, "The lease will expire instead", unreachable);
      }
    }
  }

  private void set(boolean nowLeading, Runnable onChange) {
    if (leading != nowLeading && !stopped) {
      leading = nowLeading;
      LOG.info(nowLeading ? "This replica leads." : "This replica lost the lease and stands by.");
      onChange.run();
    }
  }
}
