package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.cluster.Changed;
import io.decant.cluster.View;
import io.decant.cluster.Views;
import io.decant.cluster.Writes;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reconciler;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Runs the pipeline for claims that ask to be filled, and cleans up after it. */
@ApplicationScoped
public class ClaimReconciler implements Reconciler {
  private final WorkQueue queue;
  private final Caches caches;
  private final Views views;
  private final Writes writes;
  private final Requests requests;
  private final Pipeline pipeline;
  private final ClaimStatus status;
  private final Handover handover;
  private final Temporaries temporaries;
  private final Turns turns;

  @Inject
  ClaimReconciler(
      WorkQueue queue,
      Caches caches,
      Views views,
      Writes writes,
      Requests requests,
      Pipeline pipeline,
      ClaimStatus status,
      Handover handover,
      Temporaries temporaries,
      Turns turns) {
    this.queue = queue;
    this.caches = caches;
    this.views = views;
    this.writes = writes;
    this.requests = requests;
    this.pipeline = pipeline;
    this.status = status;
    this.handover = handover;
    this.temporaries = temporaries;
    this.turns = turns;
  }

  void onClaim(@Observes @Changed PersistentVolumeClaim claim) {
    queue.add(this, Meta.key(claim));
  }

  /** A change to a worker pod, or to any other temporary, wakes the claim that it serves. */
  void onTemporary(@Observes @Changed HasMetadata object) {
    Temporaries.ownerOf(object, PersistentVolumeClaim.class)
        .ifPresent(owner -> queue.add(this, owner));
  }

  void onTurn(@Observes Turns.Came turn) {
    queue.add(this, turn.claim());
  }

  @Override
  public Outcome reconcile(Key key) {
    Outcome outcome = pass(key);
    String wait = outcome instanceof Outcome.Waiting waiting ? waiting.reason() : "";
    if (!wait.equals(Waits.FOR_TURN)) {
      turns.leave(key, wait.equals(Waits.FOR_WORKER));
    }
    return outcome;
  }

  private Outcome pass(Key key) {
    Optional<PersistentVolumeClaim> found = caches.claims().get(key);
    if (found.isEmpty()) {
      views.forget(this, key);
      temporaries.discardOrphans(PersistentVolumeClaim.class, key);
      return Outcome.done();
    }
    PersistentVolumeClaim claim = found.get();
    View view = views.of(this, key);
    Optional<Adapter.Ask> ask =
        Meta.deleting(claim) ? Optional.empty() : requests.unfilled(claim, view);
    if (ask.isEmpty()) {
      views.forget(this, key);
      return release(claim);
    }
    if (Completion.failed(claim, ask.get())) {
      return release(claim);
    }
    view.follow(claim.getKind(), key);
    Transfer transfer = new Transfer(claim, ask.get(), view, writes);
    Outcome outcome = Pipeline.attempt(() -> pipeline.advance(transfer));
    status.publish(transfer, outcome);
    return outcome;
  }

  /** Deletes the claim's temporaries and, once they are gone, its finalizer. */
  private Outcome release(PersistentVolumeClaim claim) {
    boolean retaining = !Meta.deleting(claim) && Meta.flag(claim, Annotations.RETAIN_POD);
    Predicate<HasMetadata> unwanted =
        object ->
            !(retaining
                && Temporaries.madeFor(object, claim)
                && Meta.namespace(object).equals(Meta.namespace(claim)));
    temporaries.discard(claim, unwanted);
    if (temporaries.of(PersistentVolumeClaim.class, Meta.key(claim)).stream().anyMatch(unwanted)) {
      return Waits.cleanup();
    }
    for (String finalizer : List.of(Pipeline.finalizer(true), Pipeline.finalizer(false))) {
      if (claim.hasFinalizer(finalizer)) {
        if (Meta.deleting(claim)) {
          handover.abandon(claim);
        }
        writes.removeFinalizer(claim, finalizer);
        break;
      }
    }
    return Outcome.done();
  }
}
