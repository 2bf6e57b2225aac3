package io.decant.local.snapshot;

import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshotClass;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.cache.Watch;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.protocol.CsiDriver;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Stale;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.storage.CSIDriver;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Optional;

/**
 * Gives the driver a VolumeSnapshotClass unless it has one. No manifest can hold it, because its
 * kind may be installed later or never.
 */
@ApplicationScoped
class DefaultSnapshotClass implements Reconciler {
  private static final Key DEFINITION =
      Key.cluster(HasMetadata.getFullResourceName(VolumeSnapshotClass.class));

  private final WorkQueue queue;
  private final Caches caches;
  private final Watch<VolumeSnapshotClass> classes;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  DefaultSnapshotClass(
      WorkQueue queue,
      Caches caches,
      CustomResourceCaches resources,
      LiveReader live,
      Writes writes) {
    this.queue = queue;
    this.caches = caches;
    this.classes = resources.snapshotClasses();
    this.live = live;
    this.writes = writes;
  }

  void onChange(@Observes @Changed HasMetadata object) {
    if (object instanceof VolumeSnapshotClass
        || object instanceof CSIDriver
        || (object instanceof CustomResourceDefinition && Meta.key(object).equals(DEFINITION))) {
      queue.add(this, DEFINITION);
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    Optional<CSIDriver> driver =
        caches.drivers().get(CsiDriver.NAME).filter(found -> !Meta.deleting(found));
    if (driver.isEmpty()
        || live.get(CustomResourceDefinition.class, key)
            .filter(found -> !Meta.deleting(found))
            .isEmpty()) {
      return Outcome.done();
    }
    if (!classes.synced()) {
      throw new Stale("The snapshot classes are not listed yet.");
    }
    if (classes.list().stream().noneMatch(found -> found.driver().equals(CsiDriver.NAME))) {
      ObjectMeta metadata =
          new ObjectMetaBuilder()
              .withName("decant")
              .withLabels(Labels.COMMON)
              // Kubernetes looks for a default among the classes of one driver.
              .addToAnnotations(StorageProfiles.DEFAULT_SNAPSHOT_CLASS, "true")
              .withOwnerReferences(Meta.controlledBy(driver.get()))
              .build();
      writes.create(VolumeSnapshotClass.of(metadata, CsiDriver.NAME, "Delete"));
    }
    return Outcome.done();
  }
}
