package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.ClaimSpec;
import io.decant.api.Claims;
import io.decant.api.DataVolume;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.runtime.Stale;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.plan.CloneSources;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Makes a DataVolume's claim, once its source is authorized and its size and class are known. */
@ApplicationScoped
public class ClaimCreator {
  private final DataVolumeAdapter adapter;
  private final SizeDetector sizeDetector;
  private final CloneSources sources;
  private final StorageProfiles profiles;
  private final ClaimSizes sizes;
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  ClaimCreator(
      DataVolumeAdapter adapter,
      SizeDetector sizeDetector,
      CloneSources sources,
      StorageProfiles profiles,
      ClaimSizes sizes,
      Caches caches,
      CustomResourceCaches resources,
      LiveReader live,
      Writes writes) {
    this.adapter = adapter;
    this.sizeDetector = sizeDetector;
    this.sources = sources;
    this.profiles = profiles;
    this.sizes = sizes;
    this.caches = caches;
    this.resources = resources;
    this.live = live;
    this.writes = writes;
  }

  PersistentVolumeClaim make(DataVolume volume, CacheView view) {
    StorageChoice storage =
        StorageChoice.of(
            volume.getSpec(),
            caches.classes().list(),
            profiles::modes,
            () -> {
              view.followFreeVolumes();
              return caches.volumes().list();
            });
    PersistentVolumeClaim claim =
        reservedVolume(volume)
            .map(reserved -> onReserved(volume, storage, reserved))
            .orElseGet(
                () ->
                    DataVolumeSources.named(volume)
                        ? toFill(volume, storage, view)
                        : draft(volume, storage, claimBytes(volume, storage, askedSize(volume))));
    return writes.create(claim).orElseThrow(() -> new Stale("The claim exists already."));
  }

  /**
   * A stale DataVolume may have succeeded since, and then its claim must not come back. The live
   * one also has the labels and annotations that the cache leaves out.
   */
  private PersistentVolumeClaim draft(DataVolume volume, StorageChoice storage, long bytes) {
    return ClaimDraft.of(live.confirm(volume), storage, bytes);
  }

  private PersistentVolumeClaim toFill(DataVolume volume, StorageChoice storage, CacheView view) {
    Request request = adapter.request(volume, Optional.empty(), 0, view);
    boolean sized = volume.getSpec().claim().requestedBytes() > 0;
    SizeDetector.Found size = sized ? askedSize(volume) : sizeDetector.find(volume, request, view);
    PersistentVolumeClaim claim = draft(volume, storage, claimBytes(volume, storage, size));
    Map<String, String> annotations = claim.getMetadata().getAnnotations();

    boolean populator = usesPopulator(volume, storage);
    annotations.put(Annotations.USE_POPULATOR, Boolean.toString(populator));
    if (populator) {
      claim.getSpec().setDataSourceRef(ClaimDraft.populator(volume));
    }
    if (request.source() instanceof Source.Stored origin) {
      if (!sized
          || (!origin.snapshot()
              && sources
                  .claim(origin.key(), view)
                  .filter(
                      source ->
                          sizes.shedsOverhead(source, Claims.requestedBytes(claim), size.bytes()))
                  .isPresent())) {
        annotations.put(Annotations.PERMISSIVE_CLONE, "true");
      }
    }
    if (volume.getSpec().storage() != null && !storage.block() && !size.includesOverhead()) {
      annotations.put(Annotations.DISK_BYTES, Long.toString(Sizes.roundUpToMib(size.bytes())));
    }
    DataVolumeSources.reference(volume)
        .flatMap(resources.dataSources()::get)
        .ifPresent(
            source ->
                Labels.instanceHints(source).forEach(claim.getMetadata().getLabels()::putIfAbsent));
    return claim;
  }

  private boolean usesPopulator(DataVolume volume, StorageChoice storage) {
    ClaimSpec asked = volume.getSpec().claim();
    boolean existingVolume = asked.volumeName() != null || asked.selector() != null;
    return Meta.annotation(volume, Annotations.USE_POPULATOR)
        .map(Boolean::valueOf)
        .orElse(
            !existingVolume
                && storage.storageClass().filter(caches::honoursPopulators).isPresent());
  }

  private static SizeDetector.Found askedSize(DataVolume volume) {
    return new SizeDetector.Found(volume.getSpec().claim().requestedBytes(), false);
  }

  private long claimBytes(DataVolume volume, StorageChoice storage, SizeDetector.Found size) {
    return volume.getSpec().storage() == null
        ? size.bytes()
        : sizes.claimBytes(
            size.bytes(), storage.className(), !storage.block() && !size.includesOverhead());
  }

  /** A volume that an administrator has set aside, with its data, for this very claim. */
  private Optional<PersistentVolume> reservedVolume(DataVolume volume) {
    if (!Meta.has(volume, Annotations.CHECK_STATIC_VOLUME)) {
      return Optional.empty();
    }
    return caches.volumes().list().stream()
        .filter(
            candidate -> {
              ObjectReference reference = candidate.getSpec().getClaimRef();
              return reference != null
                  && reference.getUid() == null
                  && Meta.namespace(volume).equals(reference.getNamespace())
                  && Meta.name(volume).equals(reference.getName());
            })
        .min(Comparator.comparing(Meta::name));
  }

  private PersistentVolumeClaim onReserved(
      DataVolume volume, StorageChoice storage, PersistentVolume reserved) {
    PersistentVolumeSpec has = reserved.getSpec();
    PersistentVolumeClaim claim = draft(volume, storage, Sizes.storage(has.getCapacity()));
    claim.getSpec().setVolumeName(Meta.name(reserved));
    claim.getSpec().setVolumeMode(has.getVolumeMode());
    claim.getSpec().setAccessModes(has.getAccessModes());
    claim.getSpec().setStorageClassName(Objects.requireNonNullElse(has.getStorageClassName(), ""));
    claim.getMetadata().getAnnotations().put(Annotations.POPULATED_FOR, Meta.name(volume));
    return claim;
  }
}
