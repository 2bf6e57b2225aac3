package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.TopologySelectorTerm;
import io.fabric8.kubernetes.api.model.TopologySelectorTermBuilder;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which claims get a volume, and where. */
@OnCluster
class ClaimsClusterTest {
  private final Sandbox sandbox;

  ClaimsClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void immediateBindingStaysWithinTheAllowedTopologies() {
    for (String node : List.of(Cluster.nodeA(), Cluster.nodeB())) {
      TopologySelectorTerm onlyThere =
          new TopologySelectorTermBuilder()
              .addNewMatchLabelExpression()
              .withKey("kubernetes.io/hostname")
              .withValues(node)
              .endMatchLabelExpression()
              .build();
      String storageClass =
          sandbox.localClass(
              Map.of(),
              wanted -> {
                Volumes.immediate(wanted);
                wanted.setAllowedTopologies(List.of(onlyThere));
              });

      PersistentVolume volume =
          sandbox.claim(node).storageClass(storageClass).create().awaitBound();

      assertThat(Volumes.node(volume)).isEqualTo(node);
    }
    assertThat(sandbox.pods()).isEmpty();
  }

  @Test
  void claimsThatAreNotOursToProvisionAreLeftAlone() {
    String node = Cluster.nodeA();
    String foreign =
        sandbox.localClass(Map.of(), other -> other.setProvisioner("example.com/other"));
    var populator = new TypedObjectReference("example.com", "Populator", "any", null);
    List<Claim> ignored =
        List.of(
            sandbox.claim("no-consumer").create(),
            sandbox.claim("unannotated").storageClass("").on(node).create(),
            sandbox
                .claim("foreign")
                .storageClass(foreign)
                .on(node)
                .annotate("volume.alpha.kubernetes.io/storage-class", "")
                .create(),
            sandbox
                .claim("prebound")
                .on(node)
                .edit(claim -> claim.getSpec().setVolumeName("elsewhere"))
                .create(),
            sandbox
                .claim("populated")
                .on(node)
                .edit(claim -> claim.getSpec().setDataSourceRef(populator))
                .create());

    sandbox.claim("later").on(node).create().awaitBound();

    Await.throughout(
        Duration.ofSeconds(2),
        () ->
            assertThat(ignored)
                .allMatch(claim -> Volumes.named(Volumes.nameFor(claim)).get() == null));
  }

  @Test
  void aBadParameterIsNamedAndMakesNothing() {
    String outside = "escape-" + sandbox.namespace();
    Map<Map<String, String>, String> complaints =
        Map.of(
            Map.of("pool", "../" + outside), "pool is \"../" + outside + "\"",
            Map.of("pool", "/var/lib/decant/" + outside), "must be the name of a folder",
            Map.of("plugin", "tape"), "must be one of auto, directory, image",
            Map.of("plugin", "image", "fsType", "fat; reboot"), "must be ext4 or xfs",
            Map.of("path", "/etc"), "unknown parameter \"path\"");
    complaints.forEach(
        (parameters, complaint) -> {
          String storageClass = sandbox.localClass(parameters, Volumes::immediate);
          Claim claim = sandbox.claim(storageClass).storageClass(storageClass).create();

          Await.asserted(
              () ->
                  assertThat(sandbox.events())
                      .anyMatch(
                          event ->
                              event.getInvolvedObject().getName().equals(claim.name())
                                  && event.getReason().equals("ProvisioningFailed")
                                  && event.getMessage().contains(complaint)));
          assertThat(Volumes.named(Volumes.nameFor(claim)).get()).isNull();
        });
    for (String node : List.of(Cluster.nodeA(), Cluster.nodeB())) {
      assertThat(new NodeAgent(node).run("ls /var/lib /var/lib/decant")).doesNotContain(outside);
    }
  }
}
