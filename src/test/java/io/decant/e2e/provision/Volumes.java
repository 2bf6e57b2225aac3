package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.Optional;
import java.util.function.Consumer;

/** What the provisioner's tests ask about PersistentVolumes and their storage. */
final class Volumes {
  private Volumes() {}

  static Resource<PersistentVolume> named(String name) {
    return Cluster.admin().persistentVolumes().withName(name);
  }

  /** The name that the claim's volume has, or will have. */
  static String nameFor(Claim claim) {
    return "pvc-" + Meta.uid(claim.get());
  }

  static String node(PersistentVolume volume) {
    var term = volume.getSpec().getNodeAffinity().getRequired().getNodeSelectorTerms().getFirst();
    return term.getMatchExpressions().getFirst().getValues().getFirst();
  }

  static void edit(String name, Consumer<PersistentVolume> change) {
    named(name).unlock().accept(change);
  }

  /** Waits until the object and its storage are both gone. */
  static void awaitDeleted(PersistentVolume volume) {
    Await.until(Meta.name(volume) + " to go", () -> named(Meta.name(volume)).get() == null);
    assertThat(NodeAgent.of(volume).folders(Meta.name(volume))).isEmpty();
  }

  /** Waits for an event about a cluster-scoped object, in which the text occurs. */
  static Event awaitEvent(String objectName, String reason, String text) {
    var events =
        Cluster.admin()
            .v1()
            .events()
            .inNamespace("default")
            .withField("involvedObject.name", objectName);
    return Await.until(
            "event " + reason + " on " + objectName,
            () ->
                events.list().getItems().stream()
                    .filter(
                        event ->
                            event.getReason().equals(reason) && event.getMessage().contains(text))
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  static void resize(Claim claim, String size) {
    claim
        .resource()
        .unlock()
        .accept(
            now -> now.getSpec().getResources().getRequests().put("storage", new Quantity(size)));
  }

  static void expand(Claim claim, String size) {
    resize(claim, size);
    long bytes = Sizes.bytes(new Quantity(size));
    claim.await("a capacity of " + size, now -> Claims.capacityBytes(now) == bytes);
    assertThat(Sizes.storage(claim.awaitBound().getSpec().getCapacity())).isEqualTo(bytes);
  }

  static void immediate(StorageClass storageClass) {
    storageClass.setVolumeBindingMode("Immediate");
  }
}
