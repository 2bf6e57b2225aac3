package io.decant.e2e.move;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.NodeDrain;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@OnCluster
@Isolated("It cordons a node, and moves every volume there.")
class DrainClusterTest {
  private final String node = Cluster.nodeA();

  @Test
  void aStatefulSetsVolumesLeaveTogetherAndWhatStaysIsExplained(Sandbox sandbox) {
    Claim kept = sandbox.claim("kept").on(node).create();
    for (String name : List.of("data-db-0", "log-db-0")) {
      sandbox.claim(name).on(node).create();
    }
    String setAside = setAside(sandbox);
    sandbox.create(statefulSet(sandbox));
    var database = Cluster.admin().pods().inNamespace(sandbox.namespace()).withName("db-0");
    Shell.Session pinned = sandbox.shell().on(node).mount(kept).start();
    try {
      Await.until(
          "the database",
          () -> Readiness.isPodReady(Objects.requireNonNullElseGet(database.get(), Pod::new)));
      Cluster.exec(
          database.get(), "echo rows >/mnt/data-db-0/file; echo writes >/mnt/log-db-0/file");
      cordon(true);
      var drain = new NodeDrain();
      drain.setMetadata(new ObjectMetaBuilder().withName(sandbox.namespace()).build());
      drain.setSpec(new NodeDrain.Spec(node));
      sandbox.create(drain);
      Await.asserted(
          () ->
              assertThat(remaining(sandbox))
                  .containsOnly(
                      Map.entry("data-db-0", "ClaimInUse"),
                      Map.entry("log-db-0", "ClaimInUse"),
                      Map.entry("kept", "NoSuitableNode"),
                      Map.entry("set-aside", "NotMovable")));

      // As kubectl drain would. The StatefulSet makes the pod again at once, and any claim that is
      // missing.
      database.delete();
      Await.until(
          "the database to move",
          () ->
              Optional.ofNullable(database.get())
                  .filter(Readiness::isPodReady)
                  .filter(pod -> !node.equals(pod.getSpec().getNodeName()))
                  .isPresent());
      assertThat(Cluster.exec(database.get(), "cat /mnt/*/file")).isEqualTo("rows\nwrites");
      Await.asserted(() -> assertThat(remaining(sandbox)).containsOnlyKeys("kept", "set-aside"));
      pinned.close();
      discard("\"" + setAside + "\"");
      Await.asserted(() -> assertThat(remaining(sandbox)).isEmpty());
      assertThat(sandbox.volumes())
          .hasSize(3)
          .noneMatch(volume -> NodeAgent.of(volume).node().equals(node));
    } finally {
      cordon(false);
      discard("null");
    }
  }

  /** Leaves storage on the node that has no PersistentVolume, and returns its name. */
  private String setAside(Sandbox sandbox) {
    String retaining = sandbox.localClass(Map.of(), wanted -> wanted.setReclaimPolicy("Retain"));
    Claim claim = sandbox.claim("set-aside").storageClass(retaining).on(node).create();
    String name = Meta.name(claim.awaitBound());
    var volume = Cluster.admin().persistentVolumes().withName(name);
    claim.delete();
    volume.delete();
    Await.until("the volume to go", () -> volume.get() == null);
    return name;
  }

  private void discard(String json) {
    patchNode("{\"metadata\": {\"annotations\": {\"decant.io/discardVolumes\": " + json + "}}}");
  }

  /** This test's claims that the drain lists, with their reasons. */
  private static Map<String, String> remaining(Sandbox sandbox) {
    return Stream.ofNullable(
            Cluster.admin()
                .resources(NodeDrain.class)
                .withName(sandbox.namespace())
                .require()
                .status()
                .remaining())
        .flatMap(List::stream)
        .filter(left -> Key.parse(left.name()).namespace().equals(sandbox.namespace()))
        .collect(
            Collectors.toMap(left -> Key.parse(left.name()).name(), NodeDrain.Remaining::reason));
  }

  private void cordon(boolean cordoned) {
    patchNode("{\"spec\": {\"unschedulable\": " + cordoned + "}}");
  }

  private void patchNode(String json) {
    Cluster.admin().nodes().withName(node).patch(PatchContext.of(PatchType.JSON_MERGE), json);
  }

  private static StatefulSet statefulSet(Sandbox sandbox) {
    PodSpec pod =
        sandbox
            .shell()
            .mount(new Claim(sandbox, "data-db-0", false), new Claim(sandbox, "log-db-0", false))
            .spec("trap exit TERM; sleep 3600 & wait");
    pod.setRestartPolicy("Always");
    pod.getVolumes().removeIf(volume -> volume.getPersistentVolumeClaim() != null);
    pod.getContainers().getFirst().getVolumeMounts().stream()
        .skip(1)
        .forEach(mount -> mount.setName(mount.getMountPath().replaceAll("/mnt/|-db-0", "")));
    return new StatefulSetBuilder()
        .withNewMetadata()
        .withName("db")
        .endMetadata()
        .withNewSpec()
        .withNewSelector()
        .addToMatchLabels("app", "db")
        .endSelector()
        .withNewTemplate()
        .withNewMetadata()
        .addToLabels("app", "db")
        .endMetadata()
        .withSpec(pod)
        .endTemplate()
        .withVolumeClaimTemplates(sandbox.claim("data").build(), sandbox.claim("log").build())
        .withNewPersistentVolumeClaimRetentionPolicy("Delete", "Retain")
        .endSpec()
        .build();
  }
}
