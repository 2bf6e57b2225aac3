package io.decant.e2e.storage;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.e2e.support.Cluster;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Set;

/**
 * The test backend's snapshot controller. Its class retains snapshots, the harder case to clean up.
 */
final class Snapshotter {
  private final Backend backend;
  private final Set<String> done = new HashSet<>();

  Snapshotter(Backend backend) {
    this.backend = backend;
  }

  void take(VolumeSnapshot snapshot) {
    PersistentVolumeClaim source =
        backend.claims.getByKey(
            Meta.namespace(snapshot)
                + "/"
                + snapshot.getSpec().source().persistentVolumeClaimName());
    if (snapshot.ready()
        || done.contains(Meta.uid(snapshot))
        || source == null
        || !Claims.bound(source)) {
      return;
    }
    PersistentVolume volume = backend.volumes.getByKey(source.getSpec().getVolumeName());
    if (!Claims.driver(volume).equals(TestStorage.DRIVER)
        || !new TestStorage(Claims.className(source))
            .permits(TestStorage.Operation.SNAPSHOT, cause -> fail(snapshot, cause))) {
      return;
    }
    String name = "snapcontent-" + Meta.uid(snapshot);
    NodeStore.on(Backend.node(volume)).copy(Meta.name(volume), name);
    VolumeSnapshotContent content = new VolumeSnapshotContent();
    content.setMetadata(
        new ObjectMetaBuilder()
            .withName(name)
            .addToAnnotations(Backend.NODE, Backend.node(volume))
            .build());
    content.setSpec(
        new VolumeSnapshotContent.Spec(
            TestStorage.DRIVER,
            "Retain",
            new VolumeSnapshotContent.Source(Meta.name(volume)),
            source.getSpec().getVolumeMode(),
            new ObjectReferenceBuilder()
                .withNamespace(Meta.namespace(snapshot))
                .withName(Meta.name(snapshot))
                .withUid(Meta.uid(snapshot))
                .build()));
    done.add(Meta.uid(snapshot));
    Cluster.admin().resource(content).create();
    Backend.patchStatus(
        snapshot,
        """
        {"boundVolumeSnapshotContentName": "%s", "creationTime": "%s", "readyToUse": true, "restoreSize": "%d", "error": null}
        """
            .formatted(
                name, Instant.now().truncatedTo(ChronoUnit.SECONDS), Claims.capacityBytes(source)));
  }

  void reclaim(VolumeSnapshotContent content) {
    ObjectReference owner = content.getSpec().volumeSnapshotRef();
    VolumeSnapshot snapshot =
        backend.snapshots.getByKey(owner.getNamespace() + "/" + owner.getName());
    if (content.getSpec().driver().equals(TestStorage.DRIVER)
        && content.getSpec().deletionPolicy().equals("Delete")
        && (snapshot == null || !Meta.uid(snapshot).equals(owner.getUid()))
        && done.add(Meta.uid(content))) {
      NodeStore.on(Backend.node(content)).delete(Meta.name(content));
      Cluster.admin().resource(content).delete();
    }
  }

  private static void fail(VolumeSnapshot snapshot, String cause) {
    if (snapshot.fault().isEmpty()) {
      Backend.patchStatus(
          snapshot, "{\"readyToUse\": false, \"error\": {\"message\": \"%s\"}}".formatted(cause));
    }
  }
}
