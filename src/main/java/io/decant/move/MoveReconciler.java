package io.decant.move;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.move.handover.ClaimReplacer;
import io.decant.move.handover.HeldVolume;
import io.decant.move.handover.VolumeHolds;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.decant.transfer.model.Waits;
import io.decant.transfer.status.TransferEnded;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Runs a VolumeMove, and cleans up after one that has ended or is gone. It needs no finalizer: all
 * that must be undone or finished is written on the volume and on Decant's own claims.
 */
@ApplicationScoped
public class MoveReconciler implements Reconciler {
  private final WorkQueue queue;
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final CacheViews views;
  private final MoveClaims claims;
  private final MovePreparation preparation;
  private final MoveCompletion completion;
  private final VolumeHolds holds;
  private final ClaimReplacer replacer;
  private final ListedMoves listed;
  private final LiveReader live;
  private final Writes writes;
  private final EventRecorder events;
  private final Event<TransferEnded> endings;

  @Inject
  MoveReconciler(
      WorkQueue queue,
      Caches caches,
      CustomResourceCaches resources,
      CacheViews views,
      MoveClaims claims,
      MovePreparation preparation,
      MoveCompletion completion,
      VolumeHolds holds,
      ClaimReplacer replacer,
      ListedMoves listed,
      LiveReader live,
      Writes writes,
      EventRecorder events,
      Event<TransferEnded> endings) {
    this.queue = queue;
    this.caches = caches;
    this.resources = resources;
    this.views = views;
    this.claims = claims;
    this.preparation = preparation;
    this.completion = completion;
    this.holds = holds;
    this.replacer = replacer;
    this.listed = listed;
    this.live = live;
    this.writes = writes;
    this.events = events;
    this.endings = endings;
  }

  void onChange(@Observes @Changed HasMetadata object) {
    Optional<Key> move =
        switch (object) {
          case VolumeMove _ -> Optional.of(Meta.key(object));
          case PersistentVolumeClaim claim -> claims.moveOf(claim);
          case PersistentVolume volume -> HeldVolume.requestOf(volume, VolumeMove.class);
          default -> Optional.empty();
        };
    move.ifPresent(key -> queue.add(this, key));
  }

  @Override
  public Outcome reconcile(Key key) {
    views.forget(this, key);
    Optional<VolumeMove> active = resources.moves().get(key).filter(UnfinishedMoves::isActive);
    Optional<HeldVolume> held = holds.of(VolumeMove.class, key);
    Optional<HeldVolume> abandoned = held.filter(volume -> active.filter(volume::isFor).isEmpty());
    if (abandoned.filter(HeldVolume::committed).isPresent()) {
      var _ = replacer.complete(abandoned.get(), views.of(this, key));
    }
    if (claims.discardAll(key, active)) {
      return Waits.cleanup();
    }
    if (abandoned.isPresent()) {
      live.confirmAbsent(
          PersistentVolumeClaim.class,
          claims.key(abandoned.get().handover().requestUid(), MoveClaims.Role.SOURCE));
      holds.release(abandoned.get());
      queue.add(this, key);
      return Outcome.done();
    }
    if (active.isEmpty()) {
      return Outcome.done();
    }
    var pass = new MovePass(active.get(), views.of(this, key));
    Outcome outcome = ApiErrors.outcomeOf(() -> advance(pass, held));
    publish(active.get(), pass.status(outcome), outcome);
    return outcome;
  }

  private Outcome advance(MovePass pass, Optional<HeldVolume> held) {
    if (held.filter(HeldVolume::committed).isPresent()) {
      return completion.rebind(pass, held.get());
    }
    Key name = pass.move().claim();
    Predicate<PersistentVolumeClaim> movable =
        claim -> !Meta.deleting(claim) && held.map(volume -> volume.cameFrom(claim)).orElse(true);
    Optional<PersistentVolumeClaim> claim = pass.view().get(caches.claims(), name).filter(movable);
    if (claim.isEmpty()) {
      return live.get(PersistentVolumeClaim.class, name).filter(movable).isEmpty()
          ? MoveCompletion.claimDeleted(pass.move())
          : Reason.CLAIM_NOT_READY.outcome("Decant has yet to read the claim.");
    }
    return held.isPresent()
        ? completion.copy(pass, claim.get(), held.get())
        : preparation.advance(pass, claim.get());
  }

  private void publish(VolumeMove move, VolumeMove.Status status, Outcome outcome) {
    VolumeMove written =
        writes.patchStatus(move, new Patch().change(move.getStatus(), status, "status"));
    if (outcome instanceof Outcome.Explained why && !Reason.routine(why.reason())) {
      events.warning(move, why.reason(), Remedies.appendTo(why));
    }
    if (outcome.isDone()) {
      events.normal(move, "MoveSucceeded", "The claim is where it was asked to be.");
    }
    if (written.ended()) {
      endings.fire(new TransferEnded(listed.record(written)));
    }
  }
}
