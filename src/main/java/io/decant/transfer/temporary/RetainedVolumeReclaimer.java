package io.decant.transfer.temporary;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotClass;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Settings;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Frees the storage of temporaries in classes that retain it. A provisioner may deliver it after
 * the temporary, its owner and their namespace are gone, and anyone can name a claim like a
 * temporary. So each is first registered by its UID, in a ConfigMap in Decant's own namespace.
 */
@ApplicationScoped
public class RetainedVolumeReclaimer implements Reconciler {
  private static final String PREFIX = "temporary-";
  private static final String OBJECT = "object";
  private static final String DELETE = "Delete";

  /**
   * How long a registration outlasts its creation when its temporary is gone and no storage came.
   */
  private static final Duration LATEST_DELIVERY = Duration.ofDays(1);

  private final WorkQueue queue;
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final LiveReader live;
  private final Writes writes;
  private final String namespace;
  private final Function<String, List<PersistentVolume>> releasedFrom;
  private final Function<String, List<VolumeSnapshotContent>> contentsOf;

  @Inject
  RetainedVolumeReclaimer(
      WorkQueue queue,
      Caches caches,
      CustomResourceCaches resources,
      LiveReader live,
      Writes writes,
      Settings settings) {
    this.queue = queue;
    this.caches = caches;
    this.resources = resources;
    this.live = live;
    this.writes = writes;
    this.namespace = settings.namespace();
    this.releasedFrom = caches.volumes().index(volume -> madeFor(volume).stream().toList());
    this.contentsOf =
        resources.snapshotContents().index(content -> madeFor(content).stream().toList());
  }

  public static Patch reclaim(PersistentVolume volume) {
    return new Patch()
        .change(
            volume.getSpec().getPersistentVolumeReclaimPolicy(),
            DELETE,
            "spec",
            "persistentVolumeReclaimPolicy");
  }

  /** For an object that Decant is known to have made. */
  public void register(HasMetadata temporary) {
    Key key = registration(Meta.uid(temporary));
    if (retainsStorage(temporary) && caches.ownConfigMaps().get(key).isEmpty()) {
      writes.create(
          new ConfigMapBuilder()
              .withNewMetadata()
              .withNamespace(key.namespace())
              .withName(key.name())
              .withLabels(Labels.COMMON)
              .endMetadata()
              .addToData(OBJECT, Meta.key(temporary).toString())
              .build());
    }
  }

  void onChange(@Observes @Changed HasMetadata object) {
    Optional<Key> key =
        switch (object) {
          case ConfigMap map ->
              Optional.of(Meta.key(map)).filter(name -> name.name().startsWith(PREFIX));
          case PersistentVolumeClaim _, VolumeSnapshot _ ->
              Optional.of(registration(Meta.uid(object)));
          default -> madeFor(object).map(this::registration);
        };
    key.filter(name -> caches.ownConfigMaps().get(name).isPresent())
        .ifPresent(name -> queue.add(this, name));
  }

  @Override
  public Outcome reconcile(Key key) {
    ConfigMap registration = caches.ownConfigMaps().get(key).orElse(null);
    if (registration == null || !registration.getData().containsKey(OBJECT)) {
      return Outcome.done();
    }
    String uid = key.name().substring(PREFIX.length());
    List<PersistentVolume> volumes = releasedFrom.apply(uid);
    List<VolumeSnapshotContent> contents = contentsOf.apply(uid);
    volumes.forEach(volume -> writes.patch(volume, reclaim(volume)));
    contents.forEach(this::reclaimContent);

    Key name = Key.parse(registration.getData().get(OBJECT));
    boolean needless =
        Stream.<HasMetadata>concat(
                caches.claims().get(name).stream(), resources.snapshots().get(name).stream())
            .filter(temporary -> Meta.uid(temporary).equals(uid))
            .findAny()
            .map(temporary -> !retainsStorage(temporary))
            .orElseGet(
                () -> Meta.created(registration).plus(LATEST_DELIVERY).isBefore(Instant.now()));
    if (needless || !volumes.isEmpty() || !contents.isEmpty()) {
      writes.delete(registration);
    }
    return Outcome.done();
  }

  /** The snapshot controller acts on the policy only as it lets the snapshot go. */
  private void reclaimContent(VolumeSnapshotContent content) {
    writes.patch(
        content,
        new Patch().change(content.getSpec().deletionPolicy(), DELETE, "spec", "deletionPolicy"));
    ObjectReference user = content.getSpec().volumeSnapshotRef();
    if (live.get(VolumeSnapshot.class, new Key(user.getNamespace(), user.getName()))
        .filter(snapshot -> content.isBoundTo(snapshot) && !Meta.deleting(snapshot))
        .isEmpty()) {
      writes.delete(content);
    }
  }

  private boolean retainsStorage(HasMetadata temporary) {
    return switch (temporary) {
      // A claim is Lost once its volume has been handed over.
      case PersistentVolumeClaim claim ->
          !Claims.lost(claim)
              && caches
                  .classOf(claim)
                  .filter(found -> DELETE.equals(found.getReclaimPolicy()))
                  .isEmpty();
      case VolumeSnapshot snapshot ->
          contentsOf.apply(Meta.uid(snapshot)).stream()
              .map(content -> content.getSpec().deletionPolicy())
              .findAny()
              .or(
                  () ->
                      resources
                          .snapshotClasses()
                          .get(snapshot.getSpec().volumeSnapshotClassName())
                          .map(VolumeSnapshotClass::deletionPolicy))
              .filter(DELETE::equals)
              .isEmpty();
      default -> false;
    };
  }

  private Key registration(String uid) {
    return new Key(namespace, PREFIX + uid);
  }

  /**
   * The UID of the claim that has released a volume, or of a content's snapshot, if the storage was
   * made for it. Storage made on demand is named after that UID; storage that existed before is
   * not.
   */
  private static Optional<String> madeFor(HasMetadata storage) {
    ObjectReference user =
        switch (storage) {
          case PersistentVolume volume
              when volume.getStatus() != null && "Released".equals(volume.getStatus().getPhase()) ->
              volume.getSpec().getClaimRef();
          case VolumeSnapshotContent content
              when content.getSpec().source().volumeHandle() != null ->
              content.getSpec().volumeSnapshotRef();
          default -> null;
        };
    return Optional.ofNullable(user)
        .map(ObjectReference::getUid)
        .filter(Meta.name(storage)::endsWith);
  }
}
