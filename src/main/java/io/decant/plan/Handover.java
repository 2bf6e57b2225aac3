package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.cluster.Live;
import io.decant.cluster.Patch;
import io.decant.cluster.Stale;
import io.decant.cluster.Writes;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives a filled temporary claim's volume to the target. */
@ApplicationScoped
public class Handover {

  private final Live live;
  private final Writes writes;
  private final Temporaries temporaries;

  @Inject
  Handover(Live live, Writes writes, Temporaries temporaries) {

    this.live = live;
    this.writes = writes;
    this.temporaries = temporaries;
  }

  /** Records that the volume is complete. From here on, neither request nor source is needed. */
  public Outcome begin(Transfer transfer, PersistentVolumeClaim staging) {
    transfer.note(
        Annotations.FILLED_VOLUME,
        Claims.volumeName(staging).orElseThrow(() -> new Stale("Not bound yet.")));
    transfer.save();
    return resume(transfer).orElseGet(Waits::cleanup);
  }

  /** Empty if no complete volume waits for the target. */
  Optional<Outcome> resume(Transfer transfer) {
    PersistentVolumeClaim target = transfer.claim();
    Optional<String> filled = Meta.annotation(target, Annotations.FILLED_VOLUME);
    Optional<String> bound = Claims.volumeName(target);
    if (bound.isPresent()) {
      return Optional.of(
          bound.equals(filled)
              ? Outcome.done()
              : new Outcome.Failed(
                  "ErrIncompatiblePVC",
                  "The claim was bound to volume "
                      + bound.get()
                      + " before its populator ran, so it is left alone."));
    }
    Optional<Outcome> outcome =
        filled
            .flatMap(name -> live.get(PersistentVolume.class, Key.cluster(name)))
            .flatMap(volume -> rebind(volume, target));
    if (outcome.isEmpty()) {
      transfer.note(Annotations.FILLED_VOLUME, null);
    }
    return outcome;
  }

  /** A volume handed to a claim that was deleted before it bound is still Decant's to remove. */
  void abandon(PersistentVolumeClaim target) {
    if (Claims.volumeName(target).isEmpty()) {
      Meta.annotation(target, Annotations.FILLED_VOLUME)
          .flatMap(name -> live.get(PersistentVolume.class, Key.cluster(name)))
          .filter(volume -> Claims.reservedFor(volume, target) && !Claims.driver(volume).isEmpty())
          .filter(volume -> Meta.created(volume).compareTo(Meta.created(target)) >= 0)
          .ifPresent(volume -> writes.patch(volume, Leftovers.reclaim(volume)));
    }
  }

  private Optional<Outcome> rebind(PersistentVolume volume, PersistentVolumeClaim target) {
    Outcome binding =
        new Outcome.Waiting(
            Waits.IN_PROGRESS, "Kubernetes is binding the claim to its filled volume.");
    if (Claims.reservedFor(volume, target)) {
      return Optional.of(binding);
    }
    Optional<PersistentVolumeClaim> staging =
        temporaries.of(PersistentVolumeClaim.class, Meta.key(target)).stream()
            .filter(object -> Temporaries.madeFor(object, target) && !Meta.deleting(object))
            .flatMap(
                object ->
                    object instanceof PersistentVolumeClaim claim
                        ? Stream.of(claim)
                        : Stream.empty())
            .filter(claim -> Claims.volumeName(claim).equals(Optional.of(Meta.name(volume))))
            .findAny();
    if (staging.isEmpty() || Meta.deleting(volume)) {
      return Optional.empty();
    }
    if (!Claims.reservedFor(volume, staging.get())) {
      return Optional.of(
          new Outcome.Failed(
              "RebindFailed", "Volume " + Meta.name(volume) + " now belongs to another claim."));
    }
    if (volume.getStatus() == null || !"Bound".equals(volume.getStatus().getPhase())) {
      throw new Stale("The volume is not bound just now.");
    }
    ObjectReference reference =
        new ObjectReferenceBuilder()
            .withNamespace(Meta.namespace(target))
            .withName(Meta.name(target))
            .withUid(Meta.uid(target))
            .withResourceVersion(target.getMetadata().getResourceVersion())
            .build();
    writes.patch(volume, new Patch().set(reference, "spec", "claimRef"));
    return Optional.of(binding);
  }
}
