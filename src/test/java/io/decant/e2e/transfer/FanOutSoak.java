package io.decant.e2e.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Part of {@code ./dev soak}: many clones across namespaces, while the controller is killed and its
 * writes conflict.
 */
@OnCluster
@Isolated
class FanOutSoak {
  private static final int CLONES = 200;

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void everyCloneIsRightAndNothingStrays(Sandbox golden, Sandbox tenant) {
    Disk disk = new Disk(14);
    Claim source = golden.claim("source").size("8Mi").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Random random = new Random(14);
    List<Claim> clones = new ArrayList<>();
    Supplier<List<PersistentVolumeClaim>> all =
        () ->
            Cluster.admin()
                .persistentVolumeClaims()
                .inNamespace(tenant.namespace())
                .list()
                .getItems();
    LongSupplier filled = () -> all.get().stream().filter(Transfers::succeeded).count();

    // None begins until the source's writer goes, and then all do.
    try (Shell.Session _ = golden.shell().mount(source).start()) {
      for (int number = 0; number < CLONES; number++) {
        clones.add(
            Populators.cloning(
                    tenant.claim("clone-" + number).size("8Mi").on(Cluster.nodeA()), source)
                .create());
      }
    }
    int kills = 0;
    for (long done = filled.getAsLong(); done < CLONES; done = filled.getAsLong()) {
      long before = done;
      long after =
          Await.until(
              "more clones",
              () -> {
                for (int touch = 0; touch < 5; touch++) {
                  clones
                      .get(random.nextInt(CLONES))
                      .annotate("example.test/touched", Integer.toString(random.nextInt()));
                }
                return filled.getAsLong();
              },
              now -> now >= Math.min(CLONES, before + 10));
      if (after < CLONES && kills < 4) {
        Cluster.killController();
        kills++;
      }
    }

    assertThat(kills).isGreaterThan(1);
    Await.asserted(
        () ->
            assertThat(
                    Cluster.admin()
                        .persistentVolumeClaims()
                        .inNamespace(golden.namespace())
                        .list()
                        .getItems())
                .hasSize(1));
    assertThat(Cluster.admin().persistentVolumes().list().getItems())
        .filteredOn(
            volume ->
                List.of(golden.namespace(), tenant.namespace())
                    .contains(volume.getSpec().getClaimRef().getNamespace()))
        .hasSize(CLONES + 1)
        .allMatch(volume -> volume.getStatus().getPhase().equals("Bound"));
    clones.stream()
        .gather(Gatherers.windowFixed(50))
        .forEach(batch -> disk.assertIn(batch.toArray(Claim[]::new)));
    assertThat(
            new NodeAgent(Cluster.nodeA())
                .run(
                    "grep -ls -e \"$1\" -e \"$2\" /var/lib/decant/*/*/*/volume.json | wc -l",
                    golden.namespace(),
                    tenant.namespace()))
        .as("stored volumes")
        .isEqualTo(Integer.toString(CLONES + 1));
  }
}
