package io.decant.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A real import, while the controller's pod is replaced as an upgrade would replace it. */
@OnCluster
@Isolated
class RestartClusterTest {
  @Test
  void aStoppingLeaderReleasesItsLeaseAndItsWorkerRunsOn(Sandbox sandbox, FileServer files) {
    Disk disk = new Disk(7);
    CountDownLatch rest = new CountDownLatch(1);
    Claim claim =
        Transfers.importing(sandbox.claim("disk"), files.serve("disk", disk.halting(rest)))
            .create();
    claim.await("progress", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
    long requests = files.requests();

    CountDownLatch released = new CountDownLatch(1);
    Consumer<Lease> noteRelease =
        lease -> {
          // A released Lease keeps its holder's name, and is cut to one second.
          if (lease.getSpec().getLeaseDurationSeconds() == 1) {
            released.countDown();
          }
        };
    try (var _ =
        Cluster.watch(Cluster.admin().leases().inNamespace(Cluster.NAMESPACE), noteRelease)) {
      Cluster.podsOf(Cluster.CONTROLLER).forEach(pod -> Cluster.admin().resource(pod).delete());
      Await.until("the release of the Lease", () -> released.getCount() == 0);
    } finally {
      rest.countDown();
    }

    disk.assertIn(Transfers.follow(claim));
    assertThat(claim.annotation(Annotations.POD_RESTARTS)).isEqualTo("0");
    assertThat(files.requests()).isEqualTo(requests);
    Cluster.controller();
  }
}
