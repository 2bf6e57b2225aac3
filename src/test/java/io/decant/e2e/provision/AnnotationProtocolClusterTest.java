package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The protocol of Kubernetes' first dynamic provisioner. */
@OnCluster
class AnnotationProtocolClusterTest {
  private static final String CLASS = "volume.alpha.kubernetes.io/storage-class";
  private static final String REQUIRED = "volume.experimental.kubernetes.io/provisioning-required";
  private static final String COMPLETED =
      "volume.experimental.kubernetes.io/provisioning-completed";
  private static final String ERROR = "decant.io/provisioningError";

  private final Sandbox sandbox;
  private final List<PersistentVolume> versions = new CopyOnWriteArrayList<>();

  AnnotationProtocolClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void anAnnotatedClaimGetsAPreBoundVolumeAndBothAreMarked() {
    try (var _ = Cluster.watch(Cluster.admin().persistentVolumes(), versions::add)) {
      Claim claim =
          sandbox
              .claim("old")
              .storageClass("")
              .size("33Mi")
              .annotate(CLASS, "gold")
              .edit(wanted -> wanted.getSpec().setAccessModes(List.of("ReadWriteMany")))
              .create();
      String name = Volumes.nameFor(claim);
      claim.awaitAnnotation(REQUIRED, COMPLETED);
      Await.until(
          "the volume's mark",
          () -> versionsOf(name).anyMatch(v -> Meta.is(v, REQUIRED, COMPLETED)));

      PersistentVolume created = versionsOf(name).findFirst().orElseThrow();
      assertThat(Meta.annotations(created))
          .containsEntry(REQUIRED, "true")
          .containsEntry(CLASS, "gold");
      assertThat(created.getSpec().getClaimRef().getUid()).isEqualTo(Meta.uid(claim.get()));
      assertThat(created.getSpec().getAccessModes()).containsExactly("ReadWriteMany");
      assertThat(created.getSpec().getPersistentVolumeReclaimPolicy()).isEqualTo("Delete");
      assertThat(Sizes.storage(created.getSpec().getCapacity())).isEqualTo(33 * Sizes.MIB);
      assertThat(sandbox.shell().mount(claim).run("echo works >/mnt/old/f; cat /mnt/old/f"))
          .isEqualTo("works");

      claim.delete();
      Claim namesake = sandbox.claim("old").storageClass("").annotate(CLASS, "").create();
      assertThat(Meta.name(namesake.awaitBound())).isNotEqualTo(name);
      Volumes.awaitDeleted(created);
    }
  }

  @Test
  void theReclaimPolicyIsDeleteEvenInAClassThatRetains() {
    String retaining = sandbox.localClass(Map.of(), wanted -> wanted.setReclaimPolicy("Retain"));
    PersistentVolume volume =
        sandbox
            .claim("old")
            .storageClass(retaining)
            .annotate(CLASS, "")
            .on(Cluster.nodeA())
            .create()
            .awaitBound();

    assertThat(volume.getSpec().getPersistentVolumeReclaimPolicy()).isEqualTo("Delete");
  }

  @Test
  void aFailureIsShownOnTheVolumeWhichStaysUnmountableUntilARetryWorks() {
    var agent = new NodeAgent(Cluster.nodeA());
    String pool = sandbox.namespace();
    agent.run(
        "mkdir -p /var/lib/decant/$1/incoming; mount -n -t tmpfs -o ro none /var/lib/decant/$1/incoming",
        pool);
    try (var _ = Cluster.watch(Cluster.admin().persistentVolumes(), versions::add)) {
      String storageClass = sandbox.localClass(Map.of("pool", pool), _ -> {});
      Claim claim =
          sandbox
              .claim("old")
              .storageClass(storageClass)
              .annotate(CLASS, "")
              .on(agent.node())
              .create();
      String name = Volumes.nameFor(claim);

      Await.asserted(
          () ->
              assertThat(versionsOf(name).map(PersistentVolume::getStatus))
                  .anyMatch(
                      status ->
                          "Failed".equals(status.getPhase())
                              && status.getMessage().contains("Read-only")));
      PersistentVolume volume = claim.awaitBound();
      assertThat(Meta.annotations(volume)).containsEntry(REQUIRED, "true");
      assertThat(Meta.annotations(volume).get(ERROR)).contains("Read-only file system");
      Volumes.awaitEvent(name, "ProvisioningFailed", "Read-only file system");
      agent.run("[ ! -e \"$1\" ]", volume.getSpec().getLocal().getPath());

      agent.run("umount -n /var/lib/decant/$1/incoming", pool);

      Await.until(
          "the volume's mark", () -> Meta.is(Volumes.named(name).require(), REQUIRED, COMPLETED));
      assertThat(Meta.annotations(Volumes.named(name).require())).doesNotContainKey(ERROR);
      agent.run("[ -d \"$1\" ]", volume.getSpec().getLocal().getPath());
      claim.delete();
      Volumes.awaitDeleted(volume);
      agent.run("rm -r /var/lib/decant/$1", pool);
    }
  }

  private Stream<PersistentVolume> versionsOf(String name) {
    return versions.stream().filter(volume -> Meta.name(volume).equals(name));
  }
}
