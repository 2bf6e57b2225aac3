package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.ClaimSpec;
import io.decant.api.Claims;
import io.decant.api.DataVolume;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.cluster.Caches;
import io.decant.cluster.Live;
import io.decant.cluster.Policy;
import io.decant.cluster.Resources;
import io.decant.cluster.Stale;
import io.decant.cluster.View;
import io.decant.cluster.Writes;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.plan.Sources;
import io.decant.storage.Profiles;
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
public class ClaimMaker {
  private final DataVolumeAdapter adapter;
  private final Sizing sizing;
  private final Sources sources;
  private final Profiles profiles;
  private final Policy policy;
  private final Caches caches;
  private final Resources resources;
  private final Live live;
  private final Writes writes;

  @Inject
  ClaimMaker(
      DataVolumeAdapter adapter,
      Sizing sizing,
      Sources sources,
      Profiles profiles,
      Policy policy,
      Caches caches,
      Resources resources,
      Live live,
      Writes writes) {
    this.adapter = adapter;
    this.sizing = sizing;
    this.sources = sources;
    this.profiles = profiles;
    this.policy = policy;
    this.caches = caches;
    this.resources = resources;
    this.live = live;
    this.writes = writes;
  }

  PersistentVolumeClaim make(DataVolume volume, View view) {
    StorageChoice storage =
        StorageChoice.of(volume.getSpec(), caches.classes().list(), profiles::modes);
    PersistentVolumeClaim claim =
        reservedVolume(volume)
            .map(reserved -> onReserved(volume, storage, reserved))
            .orElseGet(
                () ->
                    Origins.named(volume)
                        ? toFill(volume, storage, view)
                        : ClaimDraft.of(
                            volume, storage, claimBytes(volume, storage, askedSize(volume))));
    // A stale DataVolume may have succeeded since, and then its claim must not come back.
    live.confirm(volume);
    return writes.create(claim).orElseThrow(() -> new Stale("The claim exists already."));
  }

  private PersistentVolumeClaim toFill(DataVolume volume, StorageChoice storage, View view) {
    Request request = adapter.request(volume, Optional.empty(), 0, view);
    boolean sized = volume.getSpec().claim().requestedBytes() > 0;
    Sizing.Found size = sized ? askedSize(volume) : sizing.find(volume, request, view);
    PersistentVolumeClaim claim = ClaimDraft.of(volume, storage, claimBytes(volume, storage, size));
    Map<String, String> annotations = claim.getMetadata().getAnnotations();

    boolean populator = usesPopulator(volume, storage);
    annotations.put(Annotations.USE_POPULATOR, Boolean.toString(populator));
    if (populator) {
      claim.getSpec().setDataSourceRef(ClaimDraft.populator(volume));
    }
    if (request.origin() instanceof Origin.Stored origin) {
      if (!sized
          || (!origin.snapshot()
              && sources
                  .claim(origin.key(), view)
                  .filter(source -> shedsOverhead(source, claim, size.bytes()))
                  .isPresent())) {
        annotations.put(Annotations.PERMISSIVE_CLONE, "true");
      }
    } else if (volume.getSpec().storage() != null && !storage.block()) {
      annotations.put(Annotations.DISK_BYTES, Long.toString(Sizes.roundUpToMib(size.bytes())));
    }
    Origins.reference(volume)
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

  private static Sizing.Found askedSize(DataVolume volume) {
    return new Sizing.Found(volume.getSpec().claim().requestedBytes(), false);
  }

  private long claimBytes(DataVolume volume, StorageChoice storage, Sizing.Found size) {
    if (volume.getSpec().storage() == null) {
      return size.bytes();
    }
    double overhead =
        storage.block() || size.includesOverhead() ? 0 : policy.overhead(storage.className());
    return profiles.claimBytes(size.bytes(), overhead, storage.storageClass());
  }

  /**
   * Whether a Filesystem source's request is the larger only by overhead that the target does
   * without.
   */
  private boolean shedsOverhead(
      PersistentVolumeClaim source, PersistentVolumeClaim target, long diskBytes) {
    long sourceBytes = Claims.requestedBytes(source);
    return !Claims.block(source)
        && sourceBytes > Claims.requestedBytes(target)
        && sourceBytes
            <= profiles.claimBytes(
                diskBytes, policy.overhead(Claims.className(source)), caches.classOf(source));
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

  private static PersistentVolumeClaim onReserved(
      DataVolume volume, StorageChoice storage, PersistentVolume reserved) {
    PersistentVolumeSpec has = reserved.getSpec();
    PersistentVolumeClaim claim = ClaimDraft.of(volume, storage, Sizes.storage(has.getCapacity()));
    claim.getSpec().setVolumeName(Meta.name(reserved));
    claim.getSpec().setVolumeMode(has.getVolumeMode());
    claim.getSpec().setAccessModes(has.getAccessModes());
    claim.getSpec().setStorageClassName(Objects.requireNonNullElse(has.getStorageClassName(), ""));
    claim.getMetadata().getAnnotations().put(Annotations.POPULATED_FOR, Meta.name(volume));
    return claim;
  }
}
