package io.decant.transfer;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.Waits;
import io.decant.transfer.phase.VolumeRebinder;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.request.RequestReader;
import io.decant.transfer.request.StatusMarks;
import io.decant.transfer.status.Transfer;
import io.decant.transfer.status.TransferEnded;
import io.decant.transfer.status.TransferEvents;
import io.decant.transfer.status.TransferRecords;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Runs the pipeline for claims that ask to be filled, and cleans up after it. */
@ApplicationScoped
public class TransferReconciler implements Reconciler {
  private final WorkQueue queue;
  private final Caches caches;
  private final CacheViews views;
  private final Writes writes;
  private final RequestReader requests;
  private final TransferRecords records;
  private final Pipeline pipeline;
  private final TransferEvents events;
  private final Event<TransferEnded> endings;
  private final VolumeRebinder rebinder;
  private final Temporaries temporaries;

  @Inject
  TransferReconciler(
      WorkQueue queue,
      Caches caches,
      CacheViews views,
      Writes writes,
      RequestReader requests,
      TransferRecords records,
      Pipeline pipeline,
      TransferEvents events,
      Event<TransferEnded> endings,
      VolumeRebinder rebinder,
      Temporaries temporaries) {
    this.queue = queue;
    this.caches = caches;
    this.views = views;
    this.writes = writes;
    this.requests = requests;
    this.records = records;
    this.pipeline = pipeline;
    this.events = events;
    this.endings = endings;
    this.rebinder = rebinder;
    this.temporaries = temporaries;
  }

  void onClaim(@Observes @Changed PersistentVolumeClaim claim) {
    queue.add(this, Meta.key(claim));
  }

  /** A change to a worker pod, or to any other temporary, wakes the claim that it serves. */
  void onTemporary(@Observes @Changed HasMetadata object) {
    Temporaries.ownerOf(object, PersistentVolumeClaim.class)
        .ifPresent(owner -> queue.add(this, owner));
  }

  @Override
  public Outcome reconcile(Key key) {
    PersistentVolumeClaim claim = caches.claims().get(key).orElse(null);
    if (claim == null) {
      views.forget(this, key);
      temporaries.discardOrphans(PersistentVolumeClaim.class, key);
      return Outcome.done();
    }
    CacheView view = views.of(this, key);
    Transfer transfer =
        requests
            .summary(claim, view)
            .filter(_ -> !Meta.deleting(claim))
            .map(summary -> new Transfer(claim, summary, view, records, writes))
            .orElse(null);
    if (transfer == null || transfer.record().succeeded()) {
      views.forget(this, key);
      if (transfer != null) {
        explainIfAskedAgain(transfer);
      }
      return release(claim);
    }
    if (transfer.record().state() == TransferState.FAILED) {
      return release(claim);
    }
    if (TransferRecords.lackOfRoom(claim).isPresent()) {
      events.warn(claim, transfer.record());
      return Outcome.done();
    }
    view.follow(claim.getKind(), key);
    Outcome outcome = ApiErrors.outcomeOf(() -> pipeline.advance(transfer));
    try {
      transfer.finish(outcome);
    } catch (KubernetesClientException refusal) {
      if (!ApiErrors.isStale(refusal)) {
        // The claim cannot say so itself.
        events.warn(claim, transfer.record().after(ApiErrors.explain(refusal)));
      }
      throw refusal;
    }
    if (transfer.record().state().over()) {
      endings.fire(new TransferEnded(transfer.record()));
    }
    events.announce(transfer.claim(), transfer.record());
    return outcome;
  }

  private void explainIfAskedAgain(Transfer filled) {
    PersistentVolumeClaim claim = filled.claim();
    boolean changed = !filled.record().revision().equals(filled.summary().revision());
    boolean replace =
        ClaimOptions.of(claim).replace() && (changed || filled.record().attempt().isEmpty());
    // A populator may be deleted, or a DataVolume adopt the claim, and neither is a new request.
    boolean annotated = filled.summary().adapter().way() == RequestAdapter.Way.ANNOTATION;
    if (replace || (changed && annotated)) {
      events.warnAlreadyFilled(
          claim,
          annotated
              ? "To fill it again, remove these annotations: "
                  + String.join(", ", StatusMarks.ofSuccess(claim))
                  + "."
              : "To fill it again, delete it and create it anew.");
    }
  }

  /** Deletes the claim's temporaries and, once they are gone, its finalizer. */
  private Outcome release(PersistentVolumeClaim claim) {
    boolean retaining = !Meta.deleting(claim) && ClaimOptions.of(claim).retainPod();
    Predicate<HasMetadata> unwanted =
        object ->
            !(retaining
                && Temporaries.madeFor(object, claim)
                && Meta.namespace(object).equals(Meta.namespace(claim)));
    temporaries.discard(claim, unwanted);
    List<HasMetadata> left = temporaries.of(claim).stream().filter(unwanted).toList();
    if (!left.isEmpty()) {
      // One whose seal was edited no longer names its owner.
      CacheView view = views.of(this, Meta.key(claim));
      left.forEach(object -> view.follow(object.getKind(), Meta.key(object)));
      return Waits.cleanup();
    }
    Optional<String> finalizer = TransferKind.finalizerOn(claim);
    if (finalizer.isPresent()) {
      if (Meta.deleting(claim)) {
        records
            .stored(claim)
            .map(TransferRecord::filledVolume)
            .ifPresent(volume -> rebinder.abandon(claim, volume));
      }
      writes.removeFinalizer(claim, finalizer.get());
    }
    return Outcome.done();
  }
}
