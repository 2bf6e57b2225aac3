package io.decant.transfer.plan;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.config.CdiSettings;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers the planner's facts from the caches. */
@ApplicationScoped
public class FactCollector {
  private final Caches caches;
  private final CdiSettings cdiSettings;
  private final StorageProfiles profiles;
  private final CloneSources sources;
  private final ClaimMounts mounts;
  private final ClaimPlacement placement;

  @Inject
  FactCollector(
      Caches caches,
      CdiSettings cdiSettings,
      StorageProfiles profiles,
      CloneSources sources,
      ClaimMounts mounts,
      ClaimPlacement placement) {
    this.caches = caches;
    this.cdiSettings = cdiSettings;
    this.profiles = profiles;
    this.sources = sources;
    this.mounts = mounts;
    this.placement = placement;
  }

  public Facts facts(
      PersistentVolumeClaim claim,
      boolean inPlace,
      Request request,
      @Nullable CloneChoice recorded,
      CacheView view) {
    Optional<StorageClass> storageClass = caches.classOf(claim);
    var target =
        new Facts.Target(
            inPlace,
            Claims.className(claim),
            storageClass.map(this::storage).orElse(null),
            awaitsConsumer(claim),
            Claims.requestedBytes(claim),
            Claims.block(claim),
            request.content());
    if (!(request.source() instanceof Source.Stored origin)) {
      return new Facts(target, null, request.source() instanceof Source.Upload);
    }
    ClaimOptions options = ClaimOptions.of(claim);
    var wishes =
        new Facts.Wishes(
            recorded,
            options.cloneType().orElse(null),
            cdiSettings.cloneStrategyOverride().orElse(null),
            storageClass.map(profiles::preferredStrategy).orElse(Strategy.COPY),
            options.permissiveClone(),
            options.cloneInUse(),
            storageClass.filter(found -> Claims.isLocal(found.getProvisioner())).isPresent()
                && Claims.selectedNode(claim).isPresent()
                && !needsOwnWorkers(claim, request));
    Optional<Facts.SourceState> source =
        origin.snapshot()
            ? sources
                .snapshot(origin.key(), view)
                .map(snapshot -> ofSnapshot(snapshot, claim, request, view))
            : sources.claim(origin.key(), view).map(found -> ofClaim(found, claim, view));
    return new Facts(target, new Facts.Cloning(origin, source.orElse(null), wishes));
  }

  /**
   * Whether the claim's class leaves it unplaced until a pod uses it, and nobody asked to go ahead.
   */
  public boolean awaitsConsumer(PersistentVolumeClaim claim) {
    return placement.unplaced(claim)
        && !ClaimOptions.of(claim).bindImmediately()
        && cdiSettings.honoursFirstConsumer();
  }

  /** Whether the request asks something of its workers that those of a shared copy would not do. */
  private boolean needsOwnWorkers(PersistentVolumeClaim claim, Request request) {
    return request.serviceAccount() != null
        || Objects.requireNonNullElse(request.preallocate(), cdiSettings.preallocates())
        || ClaimOptions.of(claim).retainPod()
        || ClaimOptions.FOR_PODS.stream().anyMatch(key -> Meta.has(claim, key));
  }

  private Facts.Storage storage(StorageClass storageClass) {
    return new Facts.Storage(
        storageClass.getProvisioner(),
        caches.honoursPopulators(storageClass),
        Boolean.TRUE.equals(storageClass.getAllowVolumeExpansion()));
  }

  private Facts.SourceState ofClaim(
      PersistentVolumeClaim source, PersistentVolumeClaim target, CacheView view) {
    String driver = caches.volumeOf(source).map(Claims::driver).orElse("");
    return new Facts.SourceState(
        sources.notReady(source, view).orElse(null),
        mounts.writer(Meta.key(source)).orElse(null),
        driver,
        Claims.className(source),
        Claims.requestedBytes(source),
        Claims.capacityBytes(source),
        Claims.block(source),
        Request.content(Meta.annotations(source).get(Annotations.CONTENT_TYPE)),
        profiles.snapshotClass(driver, Claims.className(target)).isPresent(),
        placement.canMeet(source, target));
  }

  private Facts.SourceState ofSnapshot(
      VolumeSnapshot snapshot, PersistentVolumeClaim target, Request request, CacheView view) {
    Optional<VolumeSnapshotContent.Spec> content = sources.content(snapshot, view);
    return new Facts.SourceState(
        sources.notReady(snapshot, view).orElse(null),
        null,
        content.map(VolumeSnapshotContent.Spec::driver).orElse(""),
        null,
        0,
        snapshot.restoreBytes(),
        sources.block(snapshot, view).orElse(Claims.block(target)),
        request.content(),
        false,
        sources.home(snapshot).map(node -> placement.canLiveOn(target, node)).orElse(true));
  }
}
