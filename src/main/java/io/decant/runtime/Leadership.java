package io.decant.runtime;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.Lock;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Holds the Lease that lets one replica write. The others keep warm caches and stand by.
 *
 * <p>Only a recent renewal that the API server confirmed makes a leader. The elector's callbacks
 * would not do: they come late while a request hangs, and on the mere sight of one's own name.
 */
@ApplicationScoped
public class Leadership {
  private static final Logger LOG = Logger.getLogger(Leadership.class.getName());
  private static final String LEASE = "decant-controller";

  private final KubernetesClient client;
  private final Settings settings;
  private final Deadlines deadlines;
  private final ExecutorService pool;

  /** By {@link System#nanoTime}. */
  private volatile long leadsUntil = System.nanoTime();

  private volatile boolean resigned;
  private volatile @Nullable LeaderElector elector;
  private volatile Future<?> election = CompletableFuture.completedFuture(null);

  @Inject
  Leadership(
      KubernetesClient client,
      Settings settings,
      Deadlines deadlines,
      @Blocking ExecutorService pool) {
    this.client = client;
    this.settings = settings;
    this.deadlines = deadlines;
    this.pool = pool;
  }

  public boolean leading() {
    return !resigned && leadsUntil - System.nanoTime() > 0;
  }

  public void require() {
    if (!leading()) {
      throw new Stale("This replica does not hold the lease.");
    }
  }

  /** Stands for election, with a new elector after each lost term. */
  public synchronized void campaign() {
    if (resigned) {
      return;
    }
    var config =
        new LeaderElectionConfigBuilder()
            .withName(LEASE)
            // The pod's name alone lets a restarted container resume its own lease at once.
            .withLock(new Witness(new LeaseLock(settings.namespace(), LEASE, settings.podName())))
            .withLeaseDuration(deadlines.lease())
            .withRenewDeadline(deadlines.term())
            .withRetryPeriod(Duration.ofSeconds(1))
            .withLeaderCallbacks(new LeaderCallbacks(() -> {}, () -> {}, _ -> {}))
            .build();
    var next = new LeaderElector(client, config, pool);
    CompletableFuture<?> term = next.start();
    elector = next;
    election = term;
    var _ =
        term.whenCompleteAsync(
            (_, _) -> campaign(), CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, pool));
  }

  /** Stops writing and hands the lease over, so that a successor need not wait for it to expire. */
  public synchronized void resign() {
    resigned = true;
    // First, or the next renewal would take the released lease back.
    election.cancel(false);
    LeaderElector last = elector;
    if (last != null) {
      try {
        last.release();
      } catch (KubernetesClientException unreachable) {
        LOG.log(Level.FINE, "The lease will expire instead", unreachable);
      }
    }
  }

  /** Sees each read and write of the Lease. */
  private final class Witness implements Lock {
    private final Lock lease;

    Witness(Lock lease) {
      this.lease = lease;
    }

    @Override
    public @Nullable LeaderElectionRecord get(KubernetesClient api) {
      LeaderElectionRecord found = lease.get(api);
      if (found == null || !identity().equals(found.getHolderIdentity())) {
        leadsUntil = System.nanoTime();
      }
      return found;
    }

    @Override
    public void create(KubernetesClient api, LeaderElectionRecord record) {
      renew(() -> lease.create(api, record));
    }

    @Override
    public void update(KubernetesClient api, LeaderElectionRecord record) {
      renew(() -> lease.update(api, record));
    }

    @Override
    public String identity() {
      return lease.identity();
    }

    @Override
    public String describe() {
      return lease.describe();
    }

    private void renew(Runnable write) {
      long sent = System.nanoTime();
      write.run();
      leadsUntil = sent + deadlines.term().toNanos();
    }
  }
}
