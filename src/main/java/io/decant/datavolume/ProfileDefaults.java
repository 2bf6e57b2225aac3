package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.ClaimSpec;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeCloneSource;
import io.decant.api.VolumeSnapshot;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.LiveReader;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.request.CloneSourceAdapter;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Completes a plain claim as a DataVolume's {@code storage} is completed. */
@ApplicationScoped
public class ProfileDefaults {
  /**
   * Kubernetes makes a missing mode Filesystem before any webhook sees it, so this stands for none.
   */
  private static final String NO_MODE = "FromStorageProfile";

  private final Caches caches;
  private final StorageProfiles profiles;
  private final ClaimSizes sizes;
  private final CloneSources sources;
  private final LiveReader live;

  @Inject
  ProfileDefaults(
      Caches caches,
      StorageProfiles profiles,
      ClaimSizes sizes,
      CloneSources sources,
      LiveReader live) {
    this.caches = caches;
    this.profiles = profiles;
    this.sizes = sizes;
    this.sources = sources;
    this.live = live;
  }

  /** The fields to set, by their JSON pointers. Halts if there are no defaults. */
  public Map<String, Object> of(PersistentVolumeClaim claim) {
    PersistentVolumeClaimSpec spec = claim.getSpec();
    String mode = NO_MODE.equals(spec.getVolumeMode()) ? null : spec.getVolumeMode();
    var asked =
        new ClaimSpec(
            spec.getAccessModes(),
            mode,
            Claims.className(claim),
            null,
            null,
            null,
            null,
            null,
            null);
    boolean archive = Meta.is(claim, Annotations.CONTENT_TYPE, "archive");
    StorageChoice choice =
        StorageChoice.of(
            asked, true, archive, caches.classes().list(), profiles::modes, caches.volumes()::list);
    Map<String, Object> fields =
        new TreeMap<>(
            Map.of(
                "/spec/accessModes",
                choice.accessModes(),
                "/spec/volumeMode",
                choice.volumeMode()));
    if (choice.className() != null) {
      fields.put("/spec/storageClassName", choice.className());
    }
    long bytes = spec.getResources() == null ? 0 : Claims.requestedBytes(claim);
    if (bytes == 0) {
      populatorSource(claim)
          .ifPresent(
              source ->
                  fields.put(
                      "/spec/resources",
                      Map.of(
                          "requests",
                          Map.of(
                              "storage",
                              Sizes.quantity(
                                  sizes.atLeastMinimum(
                                      sizeOf(source, choice), choice.className()))))));
    } else if (Claims.volumeName(claim).isEmpty() && !clonesOrRestores(spec)) {
      fields.put(
          "/spec/resources/requests/storage",
          Sizes.quantity(sizes.claimBytes(bytes, choice.className(), !choice.block())));
    }
    return fields;
  }

  /** Such a size allows for the overhead already, and some drivers restore to no other. */
  private static boolean clonesOrRestores(PersistentVolumeClaimSpec spec) {
    String kind =
        spec.getDataSourceRef() != null
            ? spec.getDataSourceRef().getKind()
            : spec.getDataSource() != null ? spec.getDataSource().getKind() : null;
    return kind != null
        && Set.of("PersistentVolumeClaim", "VolumeSnapshot", "VolumeCloneSource").contains(kind);
  }

  private Optional<Source.Stored> populatorSource(PersistentVolumeClaim claim) {
    return Optional.ofNullable(claim.getSpec().getDataSourceRef())
        .filter(reference -> "VolumeCloneSource".equals(reference.getKind()))
        .map(
            reference ->
                new Key(
                    CloneSourceAdapter.sourceNamespace(claim), String.valueOf(reference.getName())))
        .map(
            key ->
                live.get(VolumeCloneSource.class, key)
                    .map(CloneSourceAdapter::origin)
                    .orElseThrow(
                        () ->
                            Reason.SIZE_REQUIRED.halt(
                                "The VolumeCloneSource "
                                    + key
                                    + " does not exist, so the claim needs a size.")));
  }

  private long sizeOf(Source.Stored source, StorageChoice target) {
    long bytes;
    boolean block;
    if (source.snapshot()) {
      VolumeSnapshot snapshot = sources.readySnapshot(source, CacheView.UNTRACKED);
      bytes = snapshot.restoreBytes();
      block = sources.block(snapshot, CacheView.UNTRACKED).orElse(target.block());
    } else {
      PersistentVolumeClaim claim =
          live.get(PersistentVolumeClaim.class, source.key())
              .orElseThrow(() -> new Halt(Waits.sourceMissing(source)));
      block = Claims.block(claim);
      // A guest may have written all of a device, whatever was requested.
      bytes = Math.max(Claims.requestedBytes(claim), block ? Claims.capacityBytes(claim) : 0);
    }
    return block && !target.block() ? sizes.claimBytes(bytes, target.className(), true) : bytes;
  }
}
