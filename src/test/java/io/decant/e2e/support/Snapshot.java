package io.decant.e2e.support;

import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.Optional;

/** A VolumeSnapshot that a test made, in its driver's default class. */
public record Snapshot(Sandbox sandbox, String name) {
  public static Snapshot request(Claim source, String name) {
    var snapshot = new VolumeSnapshot();
    snapshot.setMetadata(new ObjectMetaBuilder().withName(name).build());
    snapshot.setSpec(new VolumeSnapshot.Spec(VolumeSnapshot.Source.claim(source.name()), null));
    source.sandbox().create(snapshot);
    return new Snapshot(source.sandbox(), name);
  }

  public static Snapshot take(Claim source, String name) {
    return request(source, name).awaitReady();
  }

  public Resource<VolumeSnapshot> resource() {
    return Cluster.admin()
        .resources(VolumeSnapshot.class)
        .inNamespace(sandbox.namespace())
        .withName(name);
  }

  public Snapshot awaitReady() {
    Await.until("snapshot " + name, () -> resource().require(), VolumeSnapshot::ready);
    return this;
  }

  public String awaitFault() {
    return Await.until(
            "a fault of " + name, () -> resource().require().fault(), Optional::isPresent)
        .orElseThrow();
  }

  public Resource<VolumeSnapshotContent> content() {
    return Cluster.admin()
        .resources(VolumeSnapshotContent.class)
        .withName(resource().require().status().boundVolumeSnapshotContentName());
  }

  /** Deletes the snapshot and waits until it is gone. */
  public void delete() {
    resource().delete();
    Await.until(name + " to go", () -> resource().get() == null);
  }
}
