package io.decant.move;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.local.volume.VolumeReclaimer;
import io.decant.move.MoveClaims.Role;
import io.decant.move.handover.ClaimReplacer;
import io.decant.move.handover.HeldVolume;
import io.decant.move.handover.VolumeHolds;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Stale;
import io.decant.transfer.model.Waits;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;

/**
 * The part of a move in which it holds the volume. The volume is bound to a claim of Decant's, so
 * nothing can write to it between the last copy and the rebinding, with or without a controller.
 * The user's claim keeps its name meanwhile, in the phase Lost.
 */
@ApplicationScoped
class MoveCompletion {
  private final Caches caches;
  private final MoveClaims claims;
  private final VolumeHolds holds;
  private final ClaimReplacer replacer;
  private final ClaimMounts mounts;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  MoveCompletion(
      Caches caches,
      MoveClaims claims,
      VolumeHolds holds,
      ClaimReplacer replacer,
      ClaimMounts mounts,
      LiveReader live,
      Writes writes) {
    this.caches = caches;
    this.claims = claims;
    this.holds = holds;
    this.replacer = replacer;
    this.mounts = mounts;
    this.live = live;
    this.writes = writes;
  }

  static Outcome.Explained detaching() {
    return Reason.WAITING_FOR_VOLUME.outcome(
        "The volume is being taken from its claim, for the last copy.");
  }

  /** Until the handover is committed. */
  Outcome copy(MovePass pass, PersistentVolumeClaim claim, HeldVolume held) {
    VolumeMove move = pass.move();
    pass.enter(MovePass.Phase.COPYING);
    PersistentVolumeClaim source = claims.find(move, Role.SOURCE).orElse(null);
    if (source == null) {
      return detach(pass, claim, held);
    }
    PersistentVolumeClaim target =
        claims
            .find(move, Role.TARGET)
            .orElseGet(() -> claims.createTarget(move, claim, held.volume()));
    if (MoveClaims.isOutdated(target, claim, held.volume())) {
      claims.discard(target);
      return Waits.cleanup();
    }
    if (!Claims.bound(source)) {
      holds.resumeBinding(source, held.volume());
      return detaching();
    }
    if (!claims.copies(target, source)) {
      claims.copy(source, target);
      return pass.follow(Optional.empty());
    }
    if (!claims.isFilled(target)) {
      return pass.follow(claims.record(target));
    }
    pass.enter(MovePass.Phase.REBINDING);
    Optional<Pod> pod = mounts.users(claim).filter(Pods::scheduled).findFirst();
    if (pod.isPresent()) {
      return Reason.CLAIM_IN_USE.outcome(
          "Pod "
              + Meta.name(pod.get())
              + " was given a node during the move. It cannot start, and keeps the claim from being replaced.");
    }
    PersistentVolume successor =
        caches
            .volumeOf(live.confirm(target))
            .orElseThrow(() -> new Stale("The cache lacks the new volume."));
    return rebind(pass, replacer.commit(move, held, claim, successor));
  }

  Outcome rebind(MovePass pass, HeldVolume held) {
    pass.enter(MovePass.Phase.REBINDING);
    return replacer.complete(held, pass.view()) ? Outcome.done() : claimDeleted(pass.move());
  }

  static Outcome.Explained claimDeleted(VolumeMove move) {
    return Reason.CLAIM_DELETED.outcome(
        "The claim " + move.claim().name() + " was deleted, or never existed.");
  }

  private Outcome detach(MovePass pass, PersistentVolumeClaim claim, HeldVolume held) {
    Key source = claims.key(Meta.uid(pass.move()), Role.SOURCE);
    live.confirmAbsent(PersistentVolumeClaim.class, source);
    PersistentVolume volume = holds.preBind(held.volume(), source);
    // Only a pod that was scheduled before that write can have the volume mounted.
    Optional<Pod> pod =
        live
            .pods(
                Meta.namespace(claim),
                new LabelSelector(),
                found ->
                    Pods.scheduled(found)
                        && !Pods.ended(found)
                        && Pods.claims(found).contains(Meta.key(claim)))
            .stream()
            .findFirst();
    if (pod.isPresent()) {
      holds.release(new HeldVolume(volume, held.handover()));
      pass.enter(MovePass.Phase.WAITING_FOR_POD);
      return Reason.CLAIM_IN_USE.outcome("Pod " + Meta.name(pod.get()) + " uses the claim.");
    }
    // Once Kubernetes has seen the volume, this has it look at the claim before its next resync.
    if (VolumeReclaimer.phase(volume).equals("Available") || Claims.lost(claim)) {
      writes.annotate(claim, Map.of(Annotations.MOVE, Meta.name(pass.move())));
    }
    // Until then the scheduler would still place a pod by the old volume.
    if (Claims.lost(claim)) {
      claims.createSource(pass.move(), claim, volume);
    }
    return detaching();
  }
}
