package io.decant.local.volume;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.local.AnnotationProtocol;
import io.decant.local.claim.ProvisioningRequest;
import io.decant.local.plugin.Plugins;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.Set;

/**
 * The only place that deletes storage which a pod may have written. It does so on the word of a
 * PersistentVolume that exists, read live: its policy is Delete, and the claim with the UID that it
 * names is gone.
 */
@ApplicationScoped
public class VolumeReclaimer {
  private final Caches caches;
  private final LiveReader live;
  private final Writes writes;
  private final EventRecorder events;
  private final Plugins plugins;

  @Inject
  VolumeReclaimer(
      Caches caches, LiveReader live, Writes writes, EventRecorder events, Plugins plugins) {
    this.caches = caches;
    this.live = live;
    this.writes = writes;
    this.events = events;
    this.plugins = plugins;
  }

  public static String phase(PersistentVolume volume) {
    return volume.getStatus() == null ? "Pending" : String.valueOf(volume.getStatus().getPhase());
  }

  /** Empty if the volume stays. */
  Optional<Outcome> review(PersistentVolume cached) {
    if (!mayGo(cached)) {
      return Optional.empty();
    }
    Optional<PersistentVolume> current = live.get(PersistentVolume.class, Meta.key(cached));
    if (current.filter(VolumeReclaimer::mayGo).isEmpty()) {
      return Optional.of(Outcome.done());
    }
    PersistentVolume volume = current.orElseThrow();
    Optional<PersistentVolumeClaim> claim =
        LocalVolume.claimOf(volume)
            .flatMap(key -> live.get(PersistentVolumeClaim.class, key))
            .filter(named -> Claims.reservedFor(volume, named));
    if (claim.isEmpty()) {
      return Optional.of(release(volume));
    }
    if (Meta.deleting(volume) && wasNeverBound(volume, claim.get())) {
      // The claim then gets a new PersistentVolume of the same name, on the same storage.
      writes.removeFinalizer(volume, ProvisioningRequest.FINALIZER);
      return Optional.of(Outcome.done());
    }
    return Optional.empty();
  }

  private Outcome release(PersistentVolume volume) {
    if (!Meta.deleting(volume)) {
      // First, so that nothing can bind to it while its storage goes.
      writes.delete(volume);
      return Outcome.done();
    }
    if (deletesStorage(volume) && volume.hasFinalizer(ProvisioningRequest.FINALIZER)) {
      LocalVolume storage = LocalVolume.of(volume);
      if (caches.nodes().get(storage.node()).isEmpty()) {
        events.warning(
            volume,
            "NodeRemoved",
            "Node %s is gone. Should it return, this volume's storage will be set aside."
                .formatted(storage.node()));
      } else if (plugins.of(storage).delete(storage) instanceof Outcome.Explained trouble) {
        if (!trouble.is(Reason.NODE_IS_WORKING)) {
          events.warning(volume, "VolumeFailedDelete", trouble.message());
        }
        return trouble;
      }
    }
    writes.removeFinalizer(volume, ProvisioningRequest.FINALIZER);
    return Outcome.done();
  }

  private static boolean mayGo(PersistentVolume volume) {
    return Meta.deleting(volume)
        || (deletesStorage(volume) && Set.of("Released", "Failed").contains(phase(volume)));
  }

  private static boolean deletesStorage(PersistentVolume volume) {
    ObjectReference claim = volume.getSpec().getClaimRef();
    return "Delete".equals(volume.getSpec().getPersistentVolumeReclaimPolicy())
        && claim != null
        && Meta.text(claim.getUid()).isPresent();
  }

  private static boolean wasNeverBound(PersistentVolume volume, PersistentVolumeClaim claim) {
    return Claims.volumeName(claim).isEmpty()
        && Meta.name(volume).equals(LocalVolume.nameFor(claim))
        && !AnnotationProtocol.isCompleted(claim);
  }
}
