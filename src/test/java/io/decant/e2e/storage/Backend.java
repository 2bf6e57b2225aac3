package io.decant.e2e.storage;

import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.e2e.support.Cluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.cache.Store;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Runs the test backend: looks at every object of its kinds, over and over. */
final class Backend {
  static final String NODE = "test.decant.io/node";

  final Store<PersistentVolumeClaim> claims =
      Cluster.admin().persistentVolumeClaims().inAnyNamespace().inform().getStore();
  final Store<PersistentVolume> volumes = Cluster.admin().persistentVolumes().inform().getStore();
  final Store<StorageClass> classes =
      Cluster.admin().resources(StorageClass.class).inform().getStore();
  final Store<VolumeSnapshot> snapshots =
      Cluster.admin().resources(VolumeSnapshot.class).inAnyNamespace().inform().getStore();
  final Store<VolumeSnapshotContent> contents =
      Cluster.admin().resources(VolumeSnapshotContent.class).inform().getStore();

  static void start() {
    Backend backend = new Backend();
    Provisioner provisioner = new Provisioner(backend);
    Snapshotter snapshotter = new Snapshotter(backend);
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (true) {
                each(backend.claims, provisioner::serve);
                each(backend.volumes, provisioner::reclaim);
                each(backend.contents, snapshotter::serve);
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
              }
            });
  }

  static boolean serves(String provisioner) {
    return List.of(
            TestStorage.DRIVER, TestStorage.DRIVER_WITHOUT_SNAPSHOTS, TestStorage.NAIVE_PROVISIONER)
        .contains(provisioner);
  }

  static String node(HasMetadata storage) {
    return Meta.annotation(storage, NODE).orElseThrow();
  }

  static void patch(HasMetadata object, String json) {
    Cluster.admin().resource(object).patch(PatchContext.of(PatchType.JSON_MERGE), json);
  }

  static void patchStatus(HasMetadata object, String json) {
    Cluster.admin()
        .resource(object)
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"status\": " + json + "}");
  }

  private static <T extends HasMetadata> void each(Store<T> store, Consumer<T> step) {
    for (T object : store.list()) {
      try {
        step.accept(object);
      } catch (KubernetesClientException refusal) {
        if (!List.of(403, 404, 409).contains(refusal.getCode())) {
          System.err.println("Test storage, " + Meta.key(object) + ": " + refusal);
        }
      } catch (RuntimeException | AssertionError fault) {
        System.err.println("Test storage, " + Meta.key(object) + ": " + fault);
      }
    }
  }
}
