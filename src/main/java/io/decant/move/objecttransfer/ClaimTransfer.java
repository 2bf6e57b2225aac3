package io.decant.move.objecttransfer;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.ObjectTransfer;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.LiveReader;
import io.decant.move.handover.ClaimReplacer;
import io.decant.move.handover.HeldVolume;
import io.decant.move.handover.VolumeHolds;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Waits;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/** Hands a claim's volume to a claim of another name. */
@ApplicationScoped
class ClaimTransfer {
  private final Caches caches;
  private final ClaimMounts mounts;
  private final VolumeHolds holds;
  private final ClaimReplacer replacer;
  private final ObjectTransferValidator validator;
  private final LiveReader live;

  @Inject
  ClaimTransfer(
      Caches caches,
      ClaimMounts mounts,
      VolumeHolds holds,
      ClaimReplacer replacer,
      ObjectTransferValidator validator,
      LiveReader live) {
    this.caches = caches;
    this.mounts = mounts;
    this.holds = holds;
    this.replacer = replacer;
    this.validator = validator;
    this.live = live;
  }

  Outcome advance(ObjectTransfer transfer, Optional<HeldVolume> held, CacheView view) {
    if (held.filter(HeldVolume::committed).isPresent()) {
      return complete(transfer, held.get(), view);
    }
    PersistentVolumeClaim claim;
    PersistentVolume volume;
    try {
      claim =
          view.get(caches.claims(), transfer.source())
              .orElseThrow(
                  () ->
                      Reason.CLAIM_NOT_READY.halt(
                          "The claim " + transfer.source() + " does not exist yet."));
      volume = holds.volumeOf(claim, transfer, view);
      requireReady(transfer, claim, volume);
    } catch (Halt | KubernetesClientException obstacle) {
      held.ifPresent(holds::release);
      throw obstacle;
    }
    HeldVolume holding =
        held.orElseGet(() -> holds.hold(transfer, claim, volume, transfer.target()));
    if (!holding.cameFrom(claim)) {
      holds.release(holding);
      return Waits.cleanup();
    }
    return complete(transfer, replacer.commit(transfer, holding, claim, volume), view);
  }

  private void requireReady(
      ObjectTransfer transfer, PersistentVolumeClaim claim, PersistentVolume volume) {
    ObjectTransferValidator.requireAnnotations(transfer, live.confirm(claim));
    Optional<Pod> pod = mounts.users(claim).findFirst();
    if (pod.isPresent()) {
      throw Reason.CLAIM_IN_USE.halt("Pod " + Meta.name(pod.get()) + " uses the claim.");
    }
    ClaimReplacer.requireDeletable(claim);
    validator.requireFreeTarget(transfer);
    if (live.get(Namespace.class, Key.cluster(transfer.target().namespace())).isEmpty()) {
      throw Reason.NOT_FOUND.halt(
          "The namespace " + transfer.target().namespace() + " does not exist yet.");
    }
    replacer.requireAdmissible(claim, transfer.target(), volume, Optional.empty());
  }

  private Outcome complete(ObjectTransfer transfer, HeldVolume held, CacheView view) {
    return replacer.complete(held, view)
        ? Outcome.done()
        : Reason.CLAIM_DELETED.outcome(
            "The target "
                + transfer.target()
                + ", or its namespace, was deleted. Its volume is "
                + Meta.name(held.volume())
                + ".");
  }
}
