package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When storage is deleted, and when it must not be. */
@OnCluster
class ReclaimClusterTest {
  private static final String DISCARD = "decant.io/discardVolumes";

  private final Sandbox sandbox;
  private final NodeAgent agent = new NodeAgent(Cluster.nodeA());

  ReclaimClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void aVolumeDeletedBeforeItsClaimLastsAsLongAsTheClaim() {
    Claim claim = sandbox.claim("data").on(agent.node()).create();
    PersistentVolume volume = withData(claim);

    Volumes.named(Meta.name(volume)).delete();

    Await.throughout(Duration.ofSeconds(2), () -> assertThat(data(volume)).isEqualTo("precious"));
    claim.delete();
    Volumes.awaitDeleted(volume);
  }

  @Test
  void aVolumeHandedToAnotherClaimOutlivesItsFirst(Sandbox other) {
    Claim first = sandbox.claim("first").on(agent.node()).create();
    PersistentVolume volume = withData(first);
    Claim second = other.claim("second").create();

    Volumes.edit(
        Meta.name(volume),
        now ->
            now.getSpec().setClaimRef(reference(second).withUid(Meta.uid(second.get())).build()));
    second.awaitBound();
    first.delete();

    assertThat(other.shell().mount(second).run("cat /mnt/second/file")).isEqualTo("precious");
    assertThat(agent.run("cat \"$1/../volume.json\"", path(volume)))
        .contains(other.namespace(), "second");
    second.delete();
    Volumes.awaitDeleted(volume);
  }

  @Test
  void retainedStorageIsSetAsideUntilItsAdministratorDiscardsIt() {
    String retaining = sandbox.localClass(Map.of(), wanted -> wanted.setReclaimPolicy("Retain"));
    Claim claim = sandbox.claim("data").storageClass(retaining).on(agent.node()).create();
    PersistentVolume volume = withData(claim);
    String name = Meta.name(volume);

    claim.delete();
    Await.until(
        "Released", () -> Volumes.named(name).require().getStatus().getPhase().equals("Released"));
    Volumes.named(name).delete();

    assertThat(Volumes.awaitEvent(agent.node(), "StorageSetAside", name).getMessage())
        .contains(sandbox.namespace() + "/data");
    assertThat(data(volume)).isEqualTo("precious");

    PersistentVolume bound = withData(sandbox.claim("bound").on(agent.node()).create());
    String names = Meta.name(bound) + ", " + name;
    var node = Cluster.admin().nodes().withName(agent.node());
    node.unlock().accept(now -> now.getMetadata().getAnnotations().put(DISCARD, names));
    Await.until("the storage to go", () -> agent.folders(name).isEmpty());
    assertThat(data(bound)).as("a volume that has its claim").isEqualTo("precious");
    node.unlock().accept(now -> now.getMetadata().getAnnotations().remove(DISCARD));
  }

  @Test
  void storageWhoseObjectsVanishedIsKeptAndCanBeClaimedAgain() {
    Claim claim = sandbox.claim("data").on(agent.node()).create();
    PersistentVolume volume = withData(claim);
    String name = Meta.name(volume);

    // What a restore of an older etcd looks like: no object ever says Released.
    Volumes.named(name).delete();
    Volumes.edit(name, now -> now.getMetadata().setFinalizers(List.of()));
    claim.delete();
    Volumes.awaitEvent(agent.node(), "StorageSetAside", name);

    Claim again = sandbox.claim("again").create();
    sandbox.create(
        recreated(volume, name)
            .editSpec()
            .withClaimRef(reference(again).build())
            .endSpec()
            .build());

    assertThat(sandbox.shell().mount(again).run("cat /mnt/again/file")).isEqualTo("precious");
    agent.run("[ ! -e \"$1/../set-aside\" ]", path(volume));
    again.delete();
    Volumes.awaitDeleted(volume);
  }

  @Test
  void neitherALinkNorAForgedVolumeLeadsOutOfThePool() {
    String outside = "/var/lib/decant/" + sandbox.namespace() + ".canary";
    agent.run("mkdir $1; echo canary >$1/file", outside);
    Claim source = sandbox.claim("source").on(agent.node()).create();
    PersistentVolume volume = source.awaitBound();
    sandbox
        .shell()
        .mount(source)
        .run("cd /mnt/source; ln -s %s folder; ln -s %s/file disk.img".formatted(outside, outside));

    Claim clone = sandbox.claim("clone").on(agent.node()).cloneOf(source).create();
    PersistentVolume cloned = clone.awaitBound();
    Await.until(
        "the clone's storage",
        () -> agent.folders(Meta.name(cloned)).contains("default/volumes/" + Meta.name(cloned)));
    assertThat(
            agent.run("find \"$1\" -mindepth 1 -type l | wc -l; find \"$1\" -type f", path(cloned)))
        .isEqualTo("2");
    PersistentVolume forged = released(volume, sandbox.namespace() + "-path");
    forged.getSpec().getLocal().setPath(outside);
    sandbox.create(forged);
    PersistentVolume climbing = released(volume, sandbox.namespace() + "-pool");
    climbing
        .getMetadata()
        .getAnnotations()
        .put("decant.io/pool", "../decant/" + sandbox.namespace() + ".canary");
    sandbox.create(climbing);
    source.delete();
    clone.delete();

    Stream.of(volume, cloned, forged).forEach(Volumes::awaitDeleted);
    Volumes.awaitEvent(Meta.name(climbing), "InvalidVolume", "decant.io/pool");
    Volumes.edit(Meta.name(climbing), now -> now.getMetadata().setFinalizers(List.of()));
    assertThat(agent.run("ls $1; cat $1/file; rm -r $1", outside).lines())
        .containsExactly("file", "canary");
  }

  @Test
  void aReleasedVolumeWaitsForASilentNodeAndGoesWithARemovedOne() {
    PersistentVolume model = sandbox.claim("model").on(agent.node()).create().awaitBound();
    String name = sandbox.namespace();
    Node silent =
        sandbox.create(new NodeBuilder().withNewMetadata().withName(name).endMetadata().build());
    PersistentVolume stranded = released(model, name);
    stranded.getMetadata().getAnnotations().put("decant.io/node", name);
    sandbox.create(stranded);

    Volumes.awaitEvent(name, "VolumeFailedDelete", "does not answer");
    assertThat(Volumes.named(name).get()).isNotNull();

    Cluster.admin().resource(silent).delete();

    Volumes.awaitEvent(name, "NodeRemoved", "set aside");
    Await.until("the volume to go", () -> Volumes.named(name).get() == null);
  }

  private PersistentVolume withData(Claim claim) {
    PersistentVolume volume = claim.awaitBound();
    Await.asserted(() -> agent.run("echo precious >\"$1/file\"", path(volume)));
    return volume;
  }

  private String data(PersistentVolume volume) {
    return agent.run("cat \"$1/file\"", path(volume));
  }

  private static String path(PersistentVolume volume) {
    return volume.getSpec().getLocal().getPath();
  }

  private static ObjectReferenceBuilder reference(Claim claim) {
    return new ObjectReferenceBuilder()
        .withNamespace(claim.sandbox().namespace())
        .withName(claim.name());
  }

  private static PersistentVolumeBuilder recreated(PersistentVolume model, String name) {
    return model
        .edit()
        .withNewMetadata()
        .withName(name)
        .withAnnotations(Meta.annotations(model))
        .withFinalizers("decant.io/storage")
        .endMetadata()
        .withStatus(null);
  }

  /** Like the model, but reserved for a claim that is gone. */
  private static PersistentVolume released(PersistentVolume model, String name) {
    PersistentVolume volume = recreated(model, name).build();
    volume.getSpec().getClaimRef().setName("gone");
    volume.getSpec().getClaimRef().setUid(UUID.randomUUID().toString());
    return volume;
  }
}
