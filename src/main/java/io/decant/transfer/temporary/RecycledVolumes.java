package io.decant.transfer.temporary;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Settings;
import io.decant.runtime.WorkQueue;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Kubernetes binds a claim to any Available volume that fits, whatever its data source says. A
 * volume that a clone's temporary claim caught in this way is reserved until that clone has ended,
 * so that the next temporary cannot catch it again, and is then Available as before.
 */
@ApplicationScoped
public class RecycledVolumes implements Reconciler {
  /** No claim in Decant's namespace has this name. */
  private static final String RESERVATION = "reserved-until-a-clone-ends";

  private final WorkQueue queue;
  private final Caches caches;
  private final CacheViews views;
  private final LiveReader live;
  private final Writes writes;
  private final Settings settings;

  @Inject
  RecycledVolumes(
      WorkQueue queue,
      Caches caches,
      CacheViews views,
      LiveReader live,
      Writes writes,
      Settings settings) {
    this.queue = queue;
    this.caches = caches;
    this.views = views;
    this.live = live;
    this.writes = writes;
    this.settings = settings;
  }

  /** Whether the claim names a data source, and is bound to a volume that was not made from it. */
  public boolean caughtBy(PersistentVolumeClaim temporary) {
    return caught(temporary).isPresent();
  }

  /** Takes such a volume from its claim, whose deletion would otherwise reclaim it. */
  void unbind(PersistentVolumeClaim temporary, Key owner) {
    caught(temporary)
        .filter(volume -> Claims.reservedFor(volume, temporary))
        .ifPresent(
            volume ->
                writes.patch(
                    volume,
                    new Patch()
                        .change(
                            volume.getSpec().getClaimRef(),
                            new ObjectReferenceBuilder()
                                .withNamespace(settings.namespace())
                                .withName(RESERVATION)
                                .build(),
                            "spec",
                            "claimRef")
                        .annotations(volume, Map.of(Annotations.RESERVED_FOR, owner.toString()))));
  }

  void onVolume(@Observes @Changed PersistentVolume volume) {
    if (Meta.has(volume, Annotations.RESERVED_FOR)) {
      queue.add(this, Meta.key(volume));
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    views.forget(this, key);
    PersistentVolume volume = caches.volumes().get(key).orElse(null);
    if (volume == null || !Meta.has(volume, Annotations.RESERVED_FOR)) {
      return Outcome.done();
    }
    Key owner = Key.parse(Meta.annotation(volume, Annotations.RESERVED_FOR).orElse(""));
    views.of(this, key).follow(HasMetadata.getKind(PersistentVolumeClaim.class), owner);
    // The finalizer goes only after the last temporary.
    if (live.get(PersistentVolumeClaim.class, owner).flatMap(TransferKind::finalizerOn).isEmpty()) {
      Patch patch = new Patch().set(null, "metadata", "annotations", Annotations.RESERVED_FOR);
      ObjectReference reserved = volume.getSpec().getClaimRef();
      writes.patch(
          volume,
          reserved != null && RESERVATION.equals(reserved.getName())
              ? patch.set(null, "spec", "claimRef")
              : patch);
    }
    return Outcome.done();
  }

  private Optional<PersistentVolume> caught(PersistentVolumeClaim temporary) {
    Predicate<PersistentVolume> madeForIt = volume -> Claims.provisionedFor(volume, temporary);
    if (temporary.getSpec().getDataSource() == null
        || caches.volumeOf(temporary).filter(madeForIt).isPresent()) {
      return Optional.empty();
    }
    return Claims.volumeName(temporary)
        .flatMap(name -> live.get(PersistentVolume.class, Key.cluster(name)))
        .filter(madeForIt.negate());
  }
}
