package io.decant.config;

import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.api.VolumeSnapshotClass;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Optional;

/** Keeps one StorageProfile for each StorageClass, with its status resolved. */
@ApplicationScoped
public class ProfileReconciler implements Reconciler {
  private final WorkQueue queue;
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final StorageProfiles profiles;
  private final Writes writes;

  @Inject
  ProfileReconciler(
      WorkQueue queue,
      Caches caches,
      CustomResourceCaches resources,
      StorageProfiles profiles,
      Writes writes) {
    this.queue = queue;
    this.caches = caches;
    this.resources = resources;
    this.profiles = profiles;
    this.writes = writes;
  }

  void onClass(@Observes @Changed StorageClass storageClass) {
    queue.add(this, Meta.key(storageClass));
  }

  void onProfile(@Observes @Changed StorageProfile profile) {
    queue.add(this, Meta.key(profile));
  }

  void onSnapshotClass(@Observes @Changed VolumeSnapshotClass snapshotClass) {
    caches.classes().list().forEach(this::onClass);
  }

  @Override
  public Outcome reconcile(Key key) {
    Optional<StorageClass> storageClass = caches.classes().get(key);
    if (storageClass.isEmpty()) {
      // Kubernetes collects a profile that Decant made. One written ahead of its class stays.
      return Outcome.done();
    }
    resources
        .profiles()
        .get(key)
        .or(() -> writes.create(profileOf(storageClass.get())))
        .ifPresent(
            profile -> {
              StorageProfile.Status before = profile.getStatus();
              var after =
                  profiles.status(storageClass.get(), before == null ? null : before.conditions());
              writes.patchStatus(profile, new Patch().change(before, after, "status"));
            });
    return Outcome.done();
  }

  private static StorageProfile profileOf(StorageClass storageClass) {
    StorageProfile profile = new StorageProfile();
    profile.setMetadata(
        new ObjectMetaBuilder()
            .withName(Meta.name(storageClass))
            .withLabels(Labels.COMMON)
            .withOwnerReferences(Meta.controlledBy(storageClass))
            .build());
    profile.setSpec(StorageProfile.Spec.EMPTY);
    return profile;
  }
}
