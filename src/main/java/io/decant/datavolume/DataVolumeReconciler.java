package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.local.claim.DataSourceName;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.plan.UnboundClaims;
import io.decant.transfer.status.TransferEvents;
import io.decant.transfer.status.TransferRecords;
import io.decant.transfer.temporary.Temporaries;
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
  private final CustomResourceCaches resources;
  private final Caches caches;
  private final CacheViews views;
  private final ClaimCreator creator;
  private final ClaimAdoption adoption;
  private final UnboundClaims unboundClaims;
  private final Temporaries temporaries;
  private final Writes writes;
  private final EventRecorder events;
  private final TransferRecords records;
  private final TransferEvents transferEvents;

  @Inject
  DataVolumeReconciler(
      WorkQueue queue,
      CustomResourceCaches resources,
      Caches caches,
      CacheViews views,
      ClaimCreator creator,
      ClaimAdoption adoption,
      UnboundClaims unboundClaims,
      Temporaries temporaries,
      Writes writes,
      EventRecorder events,
      TransferRecords records,
      TransferEvents transferEvents) {
    this.queue = queue;
    this.resources = resources;
    this.caches = caches;
    this.views = views;
    this.creator = creator;
    this.adoption = adoption;
    this.unboundClaims = unboundClaims;
    this.temporaries = temporaries;
    this.writes = writes;
    this.events = events;
    this.records = records;
    this.transferEvents = transferEvents;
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
    CacheView view = volume.succeeded() ? CacheView.UNTRACKED : views.of(this, key);
    Outcome outcome = ApiErrors.outcomeOf(() -> mirror(volume, claimOf(volume, claim, view), view));
    if (outcome instanceof Outcome.Explained why) {
      publish(volume, new DataVolumeProjection(volume).withoutClaim(why));
      warn(volume, why);
    }
    return outcome;
  }

  private void warn(DataVolume volume, Outcome.Explained why) {
    if (!Reason.routine(why.reason())) {
      events.warning(volume, why.reason(), Remedies.appendTo(why));
    }
  }

  private PersistentVolumeClaim claimOf(
      DataVolume volume, Optional<PersistentVolumeClaim> existing, CacheView view) {
    if (existing.isPresent()) {
      return Meta.controls(volume, existing.get())
          ? existing.get()
          : adoption.adopt(volume, existing.get(), view);
    }
    if (volume.succeeded()) {
      throw Reason.NOT_FOUND.halt(
          "The claim is gone. A finished DataVolume is not filled again: create a new one.");
    }
    if (Meta.has(volume, Annotations.PRE_POPULATED)) {
      throw Reason.NOT_FOUND.halt(
          "The DataVolume is marked as pre-populated, and waits for its claim to be restored.");
    }
    return creator.make(volume, view);
  }

  private Outcome mirror(DataVolume volume, PersistentVolumeClaim claim, CacheView view) {
    Optional<TransferRecord> record =
        records.of(claim, CacheView.UNTRACKED).filter(_ -> DataVolumeSources.named(volume));
    if (record.filter(TransferRecord::succeeded).isEmpty()) {
      Map<String, String> options = new HashMap<>(Meta.annotations(volume));
      options.keySet().retainAll(ClaimDraft.OPTIONS);
      if (!writes.annotate(claim, options).equals(claim)) {
        // The record may answer another request than the one that the claim now makes.
        return Outcome.done();
      }

    } else if (ClaimOptions.of(volume).replace() && !ClaimOptions.of(claim).replace()) {
      transferEvents.warnAlreadyFilled(
          volume, "To fill it again, delete the DataVolume and create it anew.");
    }
    record.ifPresent(known -> transferEvents.warn(volume, known));
    Optional<Outcome.Explained> unbound = Optional.empty();
    if (record.isEmpty() && !Claims.bound(claim) && !volume.succeeded()) {
      view.follow(claim.getKind(), Meta.key(claim));
      unbound = Optional.of(copyStatus(claim).orElseGet(() -> unboundClaims.explain(claim)));
      warn(volume, unbound.get());
    }
    DataVolume.Status status = new DataVolumeProjection(volume).of(claim, record, unbound);
    publish(writes.patch(volume, DataVolumeProjection.metadata(volume, claim, record)), status);
    return Outcome.done();
  }

  /** Of a claim whose own data source is copied from another node. */
  private Optional<Outcome.Explained> copyStatus(PersistentVolumeClaim claim) {
    return records
        .stored(claim)
        .filter(_ -> DataSourceName.toCopy(claim).isPresent())
        .map(TransferRecord::status)
        .map(status -> new Outcome.Waiting(status.reason(), status.message()));
  }

  private void publish(DataVolume volume, DataVolume.Status status) {
    writes.patchStatus(volume, new Patch().change(volume.getStatus(), status, "status"));
    String phase = String.valueOf(status.phase());
    if (!phase.equals(volume.status().phase()) && !phase.equals("Pending")) {
      String verb = DataVolumeSources.kind(volume).verb();
      boolean over = phase.equals(DataVolume.SUCCEEDED) || phase.equals(DataVolume.FAILED);
      events.normal(
          volume, over ? verb + phase : phase, "The DataVolume's phase is " + phase + ".");
      if (phase.equals(DataVolume.SUCCEEDED) && !DataVolumeSources.named(volume)) {
        events.normal(
            volume, "ExternalPopulationSucceeded", "The claim was filled from its data source.");
      }
    }
    Condition.find(status.conditions(), "Bound")
        .filter(
            bound ->
                !Condition.find(volume.status().conditions(), "Bound").equals(Optional.of(bound)))
        .ifPresent(bound -> announce(volume, bound));
  }

  private void announce(DataVolume volume, Condition bound) {
    String reason = String.valueOf(bound.reason());
    switch (reason) {
      case "Pending", "Bound" -> events.normal(volume, reason, String.valueOf(bound.message()));
      case "ClaimLost" -> events.warning(volume, "ErrClaimLost", String.valueOf(bound.message()));
      default -> {}
    }
  }
}
