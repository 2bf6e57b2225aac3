package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.cluster.Caches;
import io.decant.cluster.Mounts;
import io.decant.cluster.Policy;
import io.decant.cluster.View;
import io.decant.storage.Profiles;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Gathers the planner's facts from the caches. */
@ApplicationScoped
public class Survey {
  private final Caches caches;
  private final Policy policy;
  private final Profiles profiles;
  private final Sources sources;
  private final Mounts mounts;
  private final Placement placement;

  @Inject
  Survey(
      Caches caches,
      Policy policy,
      Profiles profiles,
      Sources sources,
      Mounts mounts,
      Placement placement) {
    this.caches = caches;
    this.policy = policy;
    this.profiles = profiles;
    this.sources = sources;
    this.mounts = mounts;
    this.placement = placement;
  }

  public Facts facts(PersistentVolumeClaim claim, boolean inPlace, Request request, View view) {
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
    if (!(request.origin() instanceof Origin.Stored origin)) {
      return new Facts(target, null, request.origin() instanceof Origin.Upload);
    }
    var wishes =
        new Facts.Wishes(
            Meta.annotation(claim, Annotations.CLONE_TYPE).flatMap(Strategy::parse).orElse(null),
            Meta.flag(claim, Annotations.THROUGH_SNAPSHOT),
            policy.cloneStrategyOverride().orElse(null),
            storageClass.map(profiles::preferredStrategy).orElse(Strategy.COPY),
            Meta.flag(claim, Annotations.PERMISSIVE_CLONE),
            Meta.flag(claim, Annotations.CLONE_IN_USE));
    Optional<Facts.Source> source =
        origin.snapshot()
            ? sources
                .snapshot(origin.key(), view)
                .map(snapshot -> ofSnapshot(snapshot, claim, request, view))
            : sources.claim(origin.key(), view).map(found -> ofClaim(found, claim, view));
    return new Facts(target, new Facts.Cloning(origin, source.orElse(null), wishes));
  }

  /** The source's hints on how a virtual machine should run its disk. */
  public Map<String, String> inheritedLabels(Origin origin, View view) {
    Map<String, String> labels = new HashMap<>();
    if (origin instanceof Origin.Stored stored) {
      sources.find(stored, view).ifPresent(source -> labels.putAll(Labels.instanceHints(source)));
    }
    return labels;
  }

  /**
   * Whether the claim's class leaves it unplaced until a pod uses it, and nobody asked to go ahead.
   */
  public boolean awaitsConsumer(PersistentVolumeClaim claim) {
    return placement.unplaced(claim)
        && !Meta.has(claim, Annotations.BIND_IMMEDIATELY)
        && policy.honoursFirstConsumer();
  }

  private Facts.Storage storage(StorageClass storageClass) {
    return new Facts.Storage(
        storageClass.getProvisioner(),
        caches.honoursPopulators(storageClass),
        Boolean.TRUE.equals(storageClass.getAllowVolumeExpansion()));
  }

  private Facts.Source ofClaim(
      PersistentVolumeClaim source, PersistentVolumeClaim target, View view) {
    String driver = caches.volumeOf(source).map(Claims::driver).orElse("");
    return new Facts.Source(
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

  private Facts.Source ofSnapshot(
      VolumeSnapshot snapshot, PersistentVolumeClaim target, Request request, View view) {
    Optional<VolumeSnapshotContent.Spec> content = sources.content(snapshot, view);
    return new Facts.Source(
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
