package io.decant.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/** Part of {@code ./dev soak}: busy loops on every core, in pods and beside the control plane. */
@OnCluster
@Isolated
class BusyNodeSoak {
  private static final Duration LENGTH = Duration.ofMinutes(5);
  private static final int LOOPS = 8 * Runtime.getRuntime().availableProcessors();
  private static final String LOOP = "while :; do :; done";

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void starvationSlowsDecantAndKillsNothing(Sandbox sandbox, Sandbox hogs, FileServer server)
      throws IOException {
    var disk = new Disk(44);
    String spec =
        Dv.fromUrl(server.serve("disk", disk.bytes())) + Dv.storage("decant-local", "16Mi");
    List<String> before = containers();
    List<Process> loops = new ArrayList<>();
    List<Duration> imports = new ArrayList<>();
    Set<String> acquisitions = ConcurrentHashMap.newKeySet();
    try (var _ =
        Cluster.watch(
            Cluster.admin().leases().inNamespace(Cluster.NAMESPACE),
            lease -> acquisitions.add(String.valueOf(lease.getSpec().getAcquireTime())))) {
      for (String node : List.of(Cluster.nodeA(), Cluster.nodeB())) {
        hogs.shell()
            .on(node)
            .edit(
                pod ->
                    pod.getSpec()
                        .getContainers()
                        .getFirst()
                        .setResources(
                            new ResourceRequirementsBuilder()
                                .addToRequests("cpu", new Quantity("1"))
                                .build()))
            .submit("for n in $(seq %d); do (%s) & done; wait".formatted(LOOPS, LOOP));
      }
      while (loops.size() < LOOPS) {
        loops.add(new ProcessBuilder("sh", "-c", LOOP).start());
      }
      for (Instant end = Instant.now().plus(LENGTH); Instant.now().isBefore(end); ) {
        PersistentVolume bound =
            sandbox.claim("plain-" + imports.size()).on(Cluster.nodeA()).create().awaitBound();
        assertThat(NodeAgent.of(bound).folders(Meta.name(bound)))
            .containsExactly("default/volumes/" + Meta.name(bound));

        Instant began = Instant.now();
        Claim filled =
            Transfers.follow(Dv.create(sandbox, "disk-" + imports.size(), spec, Dv.NOW).claim());
        imports.add(Duration.between(began, Instant.now()));
        disk.assertIn(filled);
      }
      assertThat(hogs.pods()).extracting(Pods::phase).containsOnly(Pods.RUNNING);
    } finally {
      loops.forEach(Process::destroyForcibly);
    }

    System.out.println(
        "Seconds for each import: " + imports.stream().map(Duration::toSeconds).toList());
    assertThat(containers()).isEqualTo(before);
    assertThat(acquisitions).as("terms of the Lease").hasSize(1);
  }

  private static List<String> containers() {
    return Cluster.podsOf("decant").stream()
        .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
        .map(ContainerStatus::getContainerID)
        .toList();
  }
}
