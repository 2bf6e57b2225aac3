package io.decant.e2e.storage;

import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshotContent;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.util.HashSet;
import java.util.Set;

/** The test backend's snapshotter sidecar, which is there to be delayed and to fail. */
final class Snapshotter {
  private final Backend backend;
  private final Set<String> done = new HashSet<>();

  Snapshotter(Backend backend) {
    this.backend = backend;
  }

  void serve(VolumeSnapshotContent content) {
    if (!content.getSpec().driver().equals(TestStorage.DRIVER)) {
      return;
    }
    if (Meta.deleting(content)) {
      if (content.getSpec().deletionPolicy().equals("Delete")) {
        NodeStore.on(Backend.node(content)).delete(Meta.name(content));
      }
      Backend.patch(content, "{\"metadata\": {\"finalizers\": null}}");
      return;
    }
    PersistentVolume volume = backend.volumes.getByKey(content.getSpec().source().volumeHandle());
    if (content.ready()
        || volume == null
        || !new TestStorage(volume.getSpec().getStorageClassName())
            .permits(TestStorage.Operation.SNAPSHOT, cause -> fail(content, cause))
        || !done.add(Meta.uid(content))) {
      return;
    }
    Backend.patch(
        content,
        "{\"metadata\": {\"finalizers\": [\"%s\"], \"annotations\": {\"%s\": \"%s\"}}}"
            .formatted(VolumeSnapshotContent.FINALIZER, Backend.NODE, Backend.node(volume)));
    NodeStore.on(Backend.node(volume)).copy(Meta.name(volume), Meta.name(content));
    Backend.patchStatus(
        content,
        "{\"creationTime\": 0, \"readyToUse\": true, \"restoreSize\": %d, \"error\": null}"
            .formatted(Sizes.storage(volume.getSpec().getCapacity())));
  }

  private static void fail(VolumeSnapshotContent content, String cause) {
    if (content.status().error() == null) {
      Backend.patchStatus(content, "{\"error\": {\"message\": \"%s\"}}".formatted(cause));
    }
  }
}
