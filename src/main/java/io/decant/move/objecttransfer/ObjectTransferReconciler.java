package io.decant.move.objecttransfer;

import io.decant.api.Condition;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.ObjectTransfer;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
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
import io.fabric8.kubernetes.api.model.PersistentVolume;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Runs an ObjectTransfer. One that is deleted after its claim was is finished all the same. */
@ApplicationScoped
public class ObjectTransferReconciler implements Reconciler {
  private final WorkQueue queue;
  private final CustomResourceCaches resources;
  private final CacheViews views;
  private final VolumeHolds holds;
  private final ClaimReplacer replacer;
  private final ClaimTransfer claims;
  private final DataVolumeTransfer dataVolumes;
  private final Writes writes;

  @Inject
  ObjectTransferReconciler(
      WorkQueue queue,
      CustomResourceCaches resources,
      CacheViews views,
      VolumeHolds holds,
      ClaimReplacer replacer,
      ClaimTransfer claims,
      DataVolumeTransfer dataVolumes,
      Writes writes) {
    this.queue = queue;
    this.resources = resources;
    this.views = views;
    this.holds = holds;
    this.replacer = replacer;
    this.claims = claims;
    this.dataVolumes = dataVolumes;
    this.writes = writes;
  }

  void onTransfer(@Observes @Changed ObjectTransfer transfer) {
    queue.add(this, Meta.key(transfer));
  }

  void onVolume(@Observes @Changed PersistentVolume volume) {
    HeldVolume.requestOf(volume, ObjectTransfer.class).ifPresent(key -> queue.add(this, key));
  }

  @Override
  public Outcome reconcile(Key key) {
    views.forget(this, key);
    Optional<ObjectTransfer> active =
        resources
            .objectTransfers()
            .get(key)
            .filter(found -> !found.complete() && !found.failed() && !Meta.deleting(found));
    Optional<HeldVolume> held = holds.of(ObjectTransfer.class, key);
    if (held.isPresent() && active.filter(held.get()::isFor).isEmpty()) {
      if (held.get().committed()) {
        var _ = replacer.complete(held.get(), views.of(this, key));
      }
      // Completing it may have written to this very volume.
      holds.of(ObjectTransfer.class, key).ifPresent(holds::release);
      queue.add(this, key);
      return Outcome.done();
    }
    if (active.isEmpty()) {
      return Outcome.done();
    }
    ObjectTransfer transfer = active.get();
    Outcome outcome = ApiErrors.outcomeOf(() -> advance(transfer, held, views.of(this, key)));
    writes.patchStatus(
        transfer, new Patch().change(transfer.getStatus(), status(transfer, outcome), "status"));
    // No watch tells of a raised quota or a new namespace, and backoff would soon take minutes.
    return outcome instanceof Outcome.Explained why
            && !Reason.routine(why.reason())
            && !(why instanceof Outcome.Failed)
        ? new Outcome.Waiting(why.reason(), why.message(), Duration.ofSeconds(5))
        : outcome;
  }

  private Outcome advance(ObjectTransfer transfer, Optional<HeldVolume> held, CacheView view) {
    ObjectTransferValidator.requireWellFormed(transfer);
    return transfer.ofDataVolume()
        ? dataVolumes.advance(transfer, view)
        : claims.advance(transfer, held, view);
  }

  private static ObjectTransfer.Status status(ObjectTransfer transfer, Outcome outcome) {
    List<Condition> before = transfer.status().conditions();
    if (!(outcome instanceof Outcome.Explained why)) {
      return new ObjectTransfer.Status(
          ObjectTransfer.COMPLETE,
          List.of(
              Condition.of(
                  before, Condition.COMPLETE, true, Reason.COMPLETED.text(), "Transfer complete")));
    }
    String phase =
        why instanceof Outcome.Failed
            ? ObjectTransfer.ERROR
            : Reason.routine(why.reason()) ? "Running" : "Pending";
    // Clients of KubeVirt's importer look for a quota's own words in the reason.
    String reason = why.is(Reason.ERR_EXCEEDED_QUOTA) ? why.message() : why.reason();
    return new ObjectTransfer.Status(
        phase,
        List.of(Condition.of(before, Condition.COMPLETE, false, reason, Remedies.appendTo(why))));
  }
}
