package io.decant.e2e.storage;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotClass;
import io.decant.api.VolumeSnapshotContent;
import io.decant.config.StorageProfiles;
import io.decant.kube.ApiErrors;
import io.decant.local.claim.DataSourceName;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.cache.Store;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A stand-in for Kubernetes' snapshot controller, which no package holds. It gives each
 * VolumeSnapshot a content, shows that content's status, and deletes it by its policy.
 */
public final class SnapshotController implements Runnable {
  private static final String FINALIZER =
      "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection";

  private final KubernetesClient client;
  private final Semaphore changes = new Semaphore(0);
  private final Store<VolumeSnapshot> snapshots;
  private final Store<VolumeSnapshotContent> contents;

  public SnapshotController(KubernetesClient client) {
    this.client = client;
    snapshots = client.resources(VolumeSnapshot.class).inAnyNamespace().inform(waking()).getStore();
    contents = client.resources(VolumeSnapshotContent.class).inform(waking()).getStore();
  }

  public static void main(String[] arguments) {
    new SnapshotController(new KubernetesClientBuilder().build()).run();
  }

  /** Until it is interrupted. */
  @Override
  public void run() {
    try {
      while (true) {
        var _ = changes.tryAcquire(1, TimeUnit.SECONDS);
        changes.drainPermits();
        snapshots.list().forEach(this::tryToServe);
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private void tryToServe(VolumeSnapshot snapshot) {
    try {
      if (Meta.deleting(snapshot)) {
        release(snapshot);
      } else if (!snapshot.hasFinalizer(FINALIZER)) {
        patch(snapshot, "{'metadata': {'finalizers': ['%s']}}", FINALIZER);
      } else if (!snapshot.ready()) {
        bind(snapshot);
      }
    } catch (KubernetesClientException refusal) {
      if (!ApiErrors.isStale(refusal)) {
        System.err.println("Snapshot " + Meta.key(snapshot) + ": " + refusal.getMessage());
      }
    }
  }

  private void bind(VolumeSnapshot snapshot) {
    VolumeSnapshotContent content = contents.getByKey(contentName(snapshot));
    if (content == null) {
      Optional.ofNullable(snapshot.getSpec().source().persistentVolumeClaimName())
          .map(
              name ->
                  client
                      .persistentVolumeClaims()
                      .inNamespace(Meta.namespace(snapshot))
                      .withName(name)
                      .get())
          .filter(Claims::bound)
          .ifPresent(claim -> createContent(snapshot, claim));
      return;
    }
    ObjectReference reference = content.getSpec().volumeSnapshotRef();
    if (content.isBoundTo(snapshot)) {
      showStatus(snapshot, content);
    } else if (reference.getUid() == null
        && new Key(reference.getNamespace(), reference.getName()).equals(Meta.key(snapshot))) {
      patch(content, "{'spec': {'volumeSnapshotRef': {'uid': '%s'}}}", Meta.uid(snapshot));
    }
  }

  private void createContent(VolumeSnapshot snapshot, PersistentVolumeClaim claim) {
    PersistentVolume volume =
        client.persistentVolumes().withName(claim.getSpec().getVolumeName()).require();
    String named = snapshot.getSpec().volumeSnapshotClassName();
    Optional<VolumeSnapshotClass> snapshotClass =
        client.resources(VolumeSnapshotClass.class).list().getItems().stream()
            .filter(found -> found.driver().equals(Claims.driver(volume)))
            .filter(
                found ->
                    named == null
                        ? Meta.flag(found, StorageProfiles.DEFAULT_SNAPSHOT_CLASS)
                        : named.equals(Meta.name(found)))
            .findFirst();
    if (snapshotClass.isEmpty()) {
      var fault = new VolumeSnapshot.Fault("No VolumeSnapshotClass serves the claim's driver.");
      setStatus(snapshot, new VolumeSnapshot.Status(null, null, false, null, fault));
      return;
    }
    var csi = volume.getSpec().getCsi();
    var content = new VolumeSnapshotContent();
    content.setMetadata(new ObjectMetaBuilder().withName(contentName(snapshot)).build());
    content.setSpec(
        new VolumeSnapshotContent.Spec(
            snapshotClass.get().driver(),
            snapshotClass.get().deletionPolicy(),
            new VolumeSnapshotContent.Source(
                csi == null ? Meta.name(volume) : csi.getVolumeHandle(), null),
            claim.getSpec().getVolumeMode(),
            new ObjectReferenceBuilder()
                .withNamespace(Meta.namespace(snapshot))
                .withName(Meta.name(snapshot))
                .withUid(Meta.uid(snapshot))
                .build()));
    client.resource(content).create();
  }

  private void showStatus(VolumeSnapshot snapshot, VolumeSnapshotContent content) {
    VolumeSnapshotContent.Status status = content.status();
    setStatus(
        snapshot,
        new VolumeSnapshot.Status(
            Meta.name(content),
            content.ready()
                ? Instant.ofEpochSecond(status.creationTime() / 1_000_000_000).toString()
                : null,
            content.ready(),
            content.ready() ? Sizes.quantity(status.restoreSize()) : null,
            status.error()));
  }

  private void setStatus(VolumeSnapshot snapshot, VolumeSnapshot.Status status) {
    if (!status.equals(snapshot.status())) {
      VolumeSnapshot changed = client.getKubernetesSerialization().clone(snapshot);
      changed.setStatus(status);
      client.resource(changed).updateStatus();
    }
  }

  /** Like the real one, it never deletes a content once that content's snapshot is gone. */
  private void release(VolumeSnapshot snapshot) {
    if (!snapshot.hasFinalizer(FINALIZER) || isBeingRestored(snapshot)) {
      return;
    }
    var content =
        client.resources(VolumeSnapshotContent.class).withName(contentName(snapshot)).get();
    if (content != null && content.isBoundTo(snapshot)) {
      patch(
          content,
          "{'metadata': {'annotations': {'%s': 'yes'}}}",
          VolumeSnapshotContent.SNAPSHOT_BEING_DELETED);
      if (content.getSpec().deletionPolicy().equals("Delete")) {
        client.resource(content).delete();
        return;
      }
    }
    patch(snapshot, "{'metadata': {'finalizers': null}}");
  }

  private boolean isBeingRestored(VolumeSnapshot snapshot) {
    return snapshot.ready()
        && client
            .persistentVolumeClaims()
            .inNamespace(Meta.namespace(snapshot))
            .list()
            .getItems()
            .stream()
            .filter(claim -> Claims.phase(claim).equals("Pending"))
            .flatMap(claim -> DataSourceName.of(claim).stream())
            .anyMatch(new DataSourceName(true, Meta.key(snapshot))::equals);
  }

  private void patch(HasMetadata object, String json, Object... values) {
    client
        .resource(object)
        .patch(PatchContext.of(PatchType.JSON_MERGE), json.replace('\'', '"').formatted(values));
  }

  private static String contentName(VolumeSnapshot snapshot) {
    return Objects.requireNonNullElse(
        snapshot.getSpec().source().volumeSnapshotContentName(),
        "snapcontent-" + Meta.uid(snapshot));
  }

  private <T> ResourceEventHandler<T> waking() {
    return new ResourceEventHandler<>() {
      @Override
      public void onAdd(T object) {
        changes.release();
      }

      @Override
      public void onUpdate(T before, T after) {
        changes.release();
      }

      @Override
      public void onDelete(T object, boolean finalStateUnknown) {
        changes.release();
      }
    };
  }
}
