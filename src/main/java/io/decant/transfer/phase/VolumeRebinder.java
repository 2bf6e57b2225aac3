package io.decant.transfer.phase;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Stale;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.Waits;
import io.decant.transfer.status.Transfer;
import io.decant.transfer.temporary.RetainedVolumeReclaimer;
import io.decant.transfer.temporary.Temporaries;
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
public class VolumeRebinder {
  private final LiveReader live;
  private final Writes writes;
  private final Temporaries temporaries;

  @Inject
  VolumeRebinder(LiveReader live, Writes writes, Temporaries temporaries) {
    this.live = live;
    this.writes = writes;
    this.temporaries = temporaries;
  }

  /** Records that the volume is complete. From here on, neither request nor source is needed. */
  Outcome begin(Transfer transfer, PersistentVolumeClaim staging) {
    String volume = Claims.volumeName(staging).orElseThrow(() -> new Stale("Not bound yet."));
    transfer.update(next -> next.filledVolume(volume));
    transfer.save();
    return resume(transfer).orElseThrow();
  }

  /** Empty if no complete volume waits for the target. */
  public Optional<Outcome> resume(Transfer transfer) {
    PersistentVolumeClaim target = transfer.claim();
    if (transfer.isNew()) {
      handedOver(target)
          .ifPresent(
              volume -> transfer.update(next -> next.filledVolume(volume).phase(PhaseName.REBIND)));
    }
    Optional<String> filled = Optional.ofNullable(transfer.record().filledVolume());
    Optional<String> bound = Claims.volumeName(target);
    if (bound.isPresent()) {
      return Optional.of(
          bound.equals(filled)
              ? Outcome.done()
              : Reason.ERR_INCOMPATIBLE_PVC.outcome(
                  "The claim was bound to volume "
                      + bound.get()
                      + " before its populator ran, so it is left alone."));
    }
    return filled.map(name -> rebind(transfer, name));
  }

  /** A volume handed to a claim that was deleted before it bound is still Decant's to remove. */
  public void abandon(PersistentVolumeClaim target, String filledVolume) {
    if (Claims.volumeName(target).isEmpty()) {
      volume(filledVolume)
          .filter(volume -> Claims.reservedFor(volume, target) && !Claims.driver(volume).isEmpty())
          .filter(volume -> Meta.created(volume).compareTo(Meta.created(target)) >= 0)
          .ifPresent(volume -> writes.patch(volume, RetainedVolumeReclaimer.reclaim(volume)));
    }
  }

  /**
   * Only Decant points a temporary's volume at the target, so that shows it complete with no
   * record.
   */
  private Optional<String> handedOver(PersistentVolumeClaim target) {
    return temporaryClaims(target)
        .flatMap(claim -> Claims.volumeName(claim).flatMap(this::volume).stream())
        .filter(volume -> Claims.reservedFor(volume, target))
        .map(Meta::name)
        .findAny();
  }

  private Outcome rebind(Transfer transfer, String name) {
    PersistentVolumeClaim target = transfer.claim();
    Outcome binding =
        Reason.IN_PROGRESS.outcome("Kubernetes is binding the claim to its filled volume.");
    PersistentVolume volume = volume(name).orElse(null);
    if (volume != null && Claims.reservedFor(volume, target)) {
      return binding;
    }
    Optional<PersistentVolumeClaim> staging =
        temporaryClaims(target)
            .filter(claim -> temporaries.serves(claim, transfer.owner()) && !Meta.deleting(claim))
            .filter(claim -> Claims.volumeName(claim).equals(Optional.of(name)))
            .findAny();
    if (staging.isEmpty() || volume == null || Meta.deleting(volume)) {
      transfer.beginNewAttempt();
      return Waits.cleanup();
    }
    if (!Claims.reservedFor(volume, staging.get())) {
      return Reason.REBIND_FAILED.outcome("Volume " + name + " now belongs to another claim.");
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
    // Nobody would want the storage of Decant's own claim back, whatever its class says.
    boolean own = transfer.summary().adapter().way().isOwn();
    Patch policy = own ? RetainedVolumeReclaimer.reclaim(volume) : new Patch();
    writes.patch(volume, policy.set(reference, "spec", "claimRef"));
    return binding;
  }

  private Stream<PersistentVolumeClaim> temporaryClaims(PersistentVolumeClaim target) {
    return temporaries.of(target).stream()
        .filter(PersistentVolumeClaim.class::isInstance)
        .map(PersistentVolumeClaim.class::cast);
  }

  private Optional<PersistentVolume> volume(String name) {
    return live.get(PersistentVolume.class, Key.cluster(name));
  }
}
