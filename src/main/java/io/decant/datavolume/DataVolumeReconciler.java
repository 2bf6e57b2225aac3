package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.cluster.Changed;
import io.decant.cluster.Events;
import io.decant.cluster.Patch;
import io.decant.cluster.Resources;
import io.decant.cluster.View;
import io.decant.cluster.Views;
import io.decant.cluster.Writes;
import io.decant.plan.Completion;
import io.decant.plan.Pipeline;
import io.decant.plan.Placement;
import io.decant.plan.Temporaries;
import io.decant.plan.Waits;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reconciler;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Gives a DataVolume its claim, and mirrors what the pipeline records there. */
@ApplicationScoped
public class DataVolumeReconciler implements Reconciler {
  private final WorkQueue queue;
  private final Resources resources;
  private final Caches caches;
  private final Views views;
  private final ClaimMaker maker;
  private final Adoption adoption;
  private final Placement placement;
  private final Temporaries temporaries;
  private final Writes writes;
  private final Events events;

  @Inject
  DataVolumeReconciler(
      WorkQueue queue,
      Resources resources,
      Caches caches,
      Views views,
      ClaimMaker maker,
      Adoption adoption,
      Placement placement,
      Temporaries temporaries,
      Writes writes,
      Events events) {
    this.queue = queue;
    this.resources = resources;
    this.caches = caches;
    this.views = views;
    this.maker = maker;
    this.adoption = adoption;
    this.placement = placement;
    this.temporaries = temporaries;
    this.writes = writes;
    this.events = events;
  }

  void onChange(@Observes @Changed HasMetadata object) {
    boolean namesake =
        object instanceof PersistentVolumeClaim
            && resources.dataVolumes().get(Meta.key(object)).isPresent();
    if (object instanceof DataVolume || namesake) {
      queue.add(this, Meta.key(object));
    }
    Temporaries.ownerOf(object, DataVolume.class).ifPresent(owner -> queue.add(this, owner));
  }

  @Override
  public Outcome reconcile(Key key) {
    views.forget(this, key);
    Optional<DataVolume> found = resources.dataVolumes().get(key);
    if (found.isEmpty()) {
      temporaries.discardOrphans(DataVolume.class, key);
      return Outcome.done();
    }
    DataVolume volume = found.get();
    Optional<PersistentVolumeClaim> claim = caches.claims().get(key);
    boolean failedEarly = claim.isEmpty() && volume.failed();
    if (claim.isPresent() || failedEarly || Meta.deleting(volume)) {
      temporaries.discard(volume, _ -> true);
    }
    if (failedEarly || Meta.deleting(volume)) {
      return Outcome.done();
    }
    View view = volume.succeeded() ? View.UNTRACKED : views.of(this, key);
    Outcome outcome = Pipeline.attempt(() -> mirror(volume, claimOf(volume, claim, view)));
    if (outcome instanceof Outcome.Explained why) {
      publish(volume, new VolumeStatus(volume).withoutClaim(why));
      warn(volume, why.reason(), why.message());
    }
    return outcome;
  }

  private PersistentVolumeClaim claimOf(
      DataVolume volume, Optional<PersistentVolumeClaim> existing, View view) {
    if (existing.isPresent()) {
      return Meta.controls(volume, existing.get())
          ? existing.get()
          : adoption.adopt(volume, existing.get(), view);
    }
    if (volume.succeeded()) {
      throw Halt.waiting(
          "NotFound",
          "The claim is gone. A finished DataVolume is not filled again: create a new one.");
    }
    if (Meta.has(volume, Annotations.PRE_POPULATED)) {
      throw Halt.waiting(
          "NotFound",
          "The DataVolume is marked as pre-populated, and waits for its claim to be restored.");
    }
    return maker.make(volume, view);
  }

  private Outcome mirror(DataVolume volume, PersistentVolumeClaim claim) {
    if (!Completion.marked(claim)) {
      Map<String, String> options = new HashMap<>(Meta.annotations(volume));
      options.keySet().retainAll(ClaimDraft.OPTIONS);
      writes.annotate(claim, options);
    }
    publish(volume, new VolumeStatus(volume).of(claim, placement.unplaced(claim)));
    Optional<String> reason =
        Meta.annotation(claim, Annotations.REASON).filter(_ -> !Completion.marked(claim));
    reason.ifPresent(
        cause -> warn(volume, cause, Meta.annotation(claim, Annotations.MESSAGE).orElse("")));
    return Outcome.done();
  }

  private void publish(DataVolume volume, DataVolume.Status status) {
    writes.patchStatus(volume, new Patch().change(volume.getStatus(), status, "status"));
    String phase = String.valueOf(status.phase());
    if (!phase.equals(volume.status().phase()) && !phase.equals("Pending")) {
      String verb = Origins.verb(volume);
      boolean over = phase.equals(DataVolume.SUCCEEDED) || phase.equals(DataVolume.FAILED);
      events.normal(
          volume, over ? verb + phase : phase, "The DataVolume's phase is " + phase + ".");
    }
  }

  private void warn(DataVolume volume, String reason, String message) {
    if (!Waits.routine(reason)) {
      events.warning(volume, reason, message);
    }
  }
}
