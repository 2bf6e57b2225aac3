package io.decant.move;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.config.StorageProfiles;
import io.decant.kube.Pods;
import io.decant.kube.Topology;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.move.MoveClaims.Role;
import io.decant.move.handover.ClaimReplacer;
import io.decant.move.handover.VolumeHolds;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.UnboundClaims;
import io.decant.transfer.request.MoveAdapter;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/** The part of a move in which the claim stays usable. It ends once the move holds the volume. */
@ApplicationScoped
class MovePreparation {
  private final Caches caches;
  private final UnfinishedMoves moves;
  private final MoveClaims claims;
  private final MoveAdapter adapter;
  private final VolumeHolds holds;
  private final ClaimReplacer replacer;
  private final ClaimMounts mounts;
  private final ClaimPlacement placement;
  private final UnboundClaims unbound;
  private final StorageProfiles profiles;

  @Inject
  MovePreparation(
      Caches caches,
      UnfinishedMoves moves,
      MoveClaims claims,
      MoveAdapter adapter,
      VolumeHolds holds,
      ClaimReplacer replacer,
      ClaimMounts mounts,
      ClaimPlacement placement,
      UnboundClaims unbound,
      StorageProfiles profiles) {
    this.caches = caches;
    this.moves = moves;
    this.claims = claims;
    this.adapter = adapter;
    this.holds = holds;
    this.replacer = replacer;
    this.mounts = mounts;
    this.placement = placement;
    this.unbound = unbound;
    this.profiles = profiles;
  }

  /** Done if the claim is where it was asked to be. */
  Outcome advance(MovePass pass, PersistentVolumeClaim claim) {
    VolumeMove move = pass.move();
    requireFirstInLine(pass);
    PersistentVolume volume = holds.volumeOf(claim, move, pass.view());
    if (move.className().map(name -> name.equals(Claims.className(claim))).orElse(true)
        && isOnNode(move, volume)) {
      return Outcome.done();
    }
    PersistentVolumeClaim target =
        claims.find(move, Role.TARGET).orElseGet(() -> createTarget(move, claim, volume));
    if (MoveClaims.isOutdated(target, claim, volume)
        || claims.find(move, Role.SOURCE).isPresent()) {
      return startOver(move);
    }
    pass.view().follow(target.getKind(), Meta.key(target));
    if (!Claims.bound(target) && !placement.unplaced(target)) {
      return unbound.explain(target);
    }
    if (caches.volumeOf(target).filter(found -> !isOnNode(move, found)).isPresent()) {
      return Reason.ERR_INCOMPATIBLE_PVC.outcome(
          "The storage class gave a volume that node "
              + move.node().orElseThrow()
              + " cannot reach.");
    }
    Optional<String> inUse =
        mounts
            .users(claim)
            .filter(Pods::scheduled)
            .findFirst()
            .map(pod -> "Pod " + Meta.name(pod) + " uses the claim.");
    Optional<PersistentVolumeClaim> snapshot = claims.find(move, Role.SNAPSHOT);
    if (!claims.isFilled(target)) {
      // A copy that is under way when the workload stops is worth finishing, unless it is stuck.
      boolean begun = claims.record(target).isPresent();
      if (inUse.isPresent()
          ? canSnapshot(claim, volume)
          : begun && snapshot.isPresent() && isSound(target)) {
        return copyAhead(
            pass,
            snapshot.orElseGet(() -> claims.createSnapshot(move, claim, volume)),
            target,
            inUse);
      }
      if (begun) {
        return startOver(move);
      }
    }
    snapshot.ifPresent(claims::discard);
    if (inUse.isPresent()) {
      pass.enter(MovePass.Phase.WAITING_FOR_POD);
      return Reason.CLAIM_IN_USE.outcome(inUse.get());
    }
    return hold(pass, claim, volume);
  }

  private Outcome hold(MovePass pass, PersistentVolumeClaim claim, PersistentVolume volume) {
    VolumeMove move = pass.move();
    if (adapter.controls(move, pass.view()).paused()) {
      return Waits.paused(null);
    }
    ClaimReplacer.requireDeletable(claim);
    replacer.requireAdmissible(claim, move.claim(), volume, move.className());
    holds.hold(move, claim, volume, move.claim());
    pass.enter(MovePass.Phase.COPYING);
    return MoveCompletion.detaching();
  }

  /** No fault here ends the move, since the last copy can do without this one. */
  private Outcome copyAhead(
      MovePass pass,
      PersistentVolumeClaim snapshot,
      PersistentVolumeClaim target,
      Optional<String> inUse) {
    pass.enter(MovePass.Phase.COPYING_AHEAD);
    if (claims.isFilled(snapshot) && !claims.copies(target, snapshot)) {
      claims.copy(snapshot, target);
    }
    Outcome.Explained copy =
        pass.follow(claims.record(claims.isFilled(snapshot) ? target : snapshot));
    return new Outcome.Waiting(
        copy.reason(),
        "Copying ahead from a snapshot. "
            + inUse.map(text -> text + " ").orElse("")
            + copy.message());
  }

  /** The dry run keeps a tenant from taking room in a class that its quota forbids. */
  private PersistentVolumeClaim createTarget(
      VolumeMove move, PersistentVolumeClaim claim, PersistentVolume volume) {
    replacer.requireAdmissible(claim, move.claim(), volume, move.className());
    return claims.createTarget(move, claim, volume);
  }

  private void requireFirstInLine(MovePass pass) {
    VolumeMove first = moves.firstOf(pass.move().claim()).orElse(pass.move());
    if (!Meta.uid(first).equals(Meta.uid(pass.move()))) {
      pass.view().follow(first.getKind(), Meta.key(first));
      throw Reason.CLAIM_NOT_READY.halt(
          "VolumeMove " + Meta.name(first) + " moves the claim first.");
    }
  }

  private Outcome startOver(VolumeMove move) {
    claims.discardAll(Meta.key(move), Optional.empty());
    return Waits.cleanup();
  }

  private boolean isSound(PersistentVolumeClaim target) {
    return claims
        .record(target)
        .filter(
            record ->
                record.state() == TransferState.ERROR || record.state() == TransferState.FAILED)
        .isEmpty();
  }

  private boolean canSnapshot(PersistentVolumeClaim claim, PersistentVolume volume) {
    String driver = Claims.driver(volume);
    return caches.classOf(claim).filter(found -> found.getProvisioner().equals(driver)).isPresent()
        && profiles.snapshotClass(driver, Claims.className(claim)).isPresent();
  }

  private boolean isOnNode(VolumeMove move, PersistentVolume volume) {
    return move.node()
        .map(name -> caches.nodes().get(name).filter(Topology.of(volume)).isPresent())
        .orElse(true);
  }
}
