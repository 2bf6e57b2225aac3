package io.decant.plan.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.cluster.Caches;
import io.decant.cluster.Events;
import io.decant.cluster.Stale;
import io.decant.cluster.Warnings;
import io.decant.plan.Origin;
import io.decant.plan.Placement;
import io.decant.plan.Slot;
import io.decant.plan.Sources;
import io.decant.plan.Temporaries;
import io.decant.plan.Waits;
import io.decant.plan.Work;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds and makes the claims that phases work on. */
@ApplicationScoped
public class Slots {
  private final Caches caches;
  private final Temporaries temporaries;
  private final Placement placement;
  private final Sources sources;
  private final Warnings warnings;
  private final Events events;

  @Inject
  Slots(
      Caches caches,
      Temporaries temporaries,
      Placement placement,
      Sources sources,
      Warnings warnings,
      Events events) {
    this.sources = sources;
    this.caches = caches;
    this.temporaries = temporaries;
    this.placement = placement;
    this.warnings = warnings;
    this.events = events;
  }

  /** A temporary claim that was deleted or lost its volume makes the transfer start over. */
  Optional<PersistentVolumeClaim> find(Work work, Slot slot) {
    if (slot == Slot.TARGET) {
      return Optional.of(work.target());
    }
    Optional<PersistentVolumeClaim> found =
        temporaries.find(work.owner(), caches.claims(), work.key(slot));
    if (found.filter(claim -> Meta.deleting(claim) || Claims.lost(claim)).isPresent()) {
      throw startOver(work, Waits.cleanup());
    }
    if (slot == Slot.STAGING && found.isPresent()) {
      passOnRefusedNode(work, found.get());
    }
    return found;
  }

  /** The claim that an image is written to, made if need be. */
  PersistentVolumeClaim toFill(Work work, Slot slot) {
    long bytes = Claims.requestedBytes(work.target());
    PersistentVolumeClaim into =
        find(work, slot).orElseGet(() -> create(work, draft(work, slot, bytes, Optional.empty())));
    if (slot == Slot.STAGING) {
      work.transfer().note(Annotations.PRIME_CLAIM, Meta.name(into));
    }
    return into;
  }

  /** The claim that an earlier phase made. */
  PersistentVolumeClaim get(Work work, Slot slot) {
    return find(work, slot)
        .orElseThrow(() -> new Stale("The cache does not hold " + work.key(slot) + " yet."));
  }

  /**
   * A temporary claim like the target. It inherits none of the target's metadata, since it may live
   * in a namespace where the requester has no say.
   *
   * @param home the node to use unless the target's consumer has chosen one
   */
  PersistentVolumeClaimBuilder draft(Work work, Slot slot, long bytes, Optional<String> home) {
    PersistentVolumeClaim target = work.target();
    Optional<String> chosen = slot == Slot.STAGING ? Claims.selectedNode(target) : Optional.empty();
    Map<String, String> annotations = new HashMap<>();
    if (work.request().origin() instanceof Origin.Upload) {
      // virtctl looks for it before it uses a DataVolume again.
      annotations.put(Annotations.UPLOAD_TARGET, "");
    }
    chosen.ifPresent(node -> annotations.put(Annotations.CONSUMER_NODE, node));
    chosen.or(() -> home).ifPresent(node -> annotations.put(Annotations.SELECTED_NODE, node));
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(work.key(slot).namespace())
        .withName(work.key(slot).name())
        .addToLabels(Labels.FILLING_UP_ALERT, "disabled")
        .withAnnotations(annotations)
        .endMetadata()
        .withNewSpec()
        .withAccessModes(target.getSpec().getAccessModes())
        .withVolumeMode(target.getSpec().getVolumeMode())
        .withStorageClassName(Claims.className(target))
        .withVolumeAttributesClassName(
            slot == Slot.STAGING ? target.getSpec().getVolumeAttributesClassName() : null)
        .withNewResources()
        .addToRequests("storage", Sizes.quantity(bytes))
        .endResources()
        .endSpec();
  }

  PersistentVolumeClaim create(Work work, PersistentVolumeClaimBuilder draft) {
    return temporaries.create(work.owner(), draft.build());
  }

  /** Halts until a pod can use the claim: it is bound, or only a pod will make it bind. */
  void requireUsable(PersistentVolumeClaim claim) {
    if (Claims.bound(claim) && caches.volumeOf(claim).isPresent()) {
      return;
    }
    Optional<String> fault = provisioningFault(claim);
    if (fault.isPresent()) {
      throw Halt.retry(
          "ProvisioningFailed", "Claim " + Meta.name(claim) + " gets no volume: " + fault.get());
    }
    if (!placement.unplaced(claim)) {
      throw Halt.waiting(
          Waits.FOR_VOLUME, "Waiting for claim " + Meta.name(claim) + " to get its volume.");
    }
  }

  /** Deletes every temporary, and returns the halt that waits for them to go. */
  Halt startOver(Work work, Outcome.Explained why) {
    temporaries.discard(work.target(), _ -> true);
    return new Halt(why);
  }

  /** A clone that a writer overlapped may hold parts of two states, so it is made again. */
  void startOverIfWritten(Work work) {
    Optional<String> writer = sources.writer(work.source(), work.view());
    if (writer.isPresent()) {
      throw startOver(work, Waits.sourceInUse(work.source(), writer.get()));
    }
  }

  private Optional<String> provisioningFault(PersistentVolumeClaim claim) {
    return Claims.volumeName(claim).isPresent()
        ? Optional.empty()
        : warnings.latest(claim, "ProvisioningFailed");
  }

  /**
   * A provisioner that cannot use a node says so by unselecting it. The scheduler must hear that.
   */
  private void passOnRefusedNode(Work work, PersistentVolumeClaim staging) {
    Optional<String> node = Meta.annotation(staging, Annotations.CONSUMER_NODE);
    if (node.isEmpty()
        || Claims.volumeName(staging).isPresent()
        || Claims.selectedNode(staging).isPresent()) {
      return;
    }
    String cause = provisioningFault(staging).orElse("the provisioner gave no cause");
    events.warning(
        work.target(),
        "ProvisioningFailed",
        "No volume can be made on node " + node.get() + ": " + cause);
    if (Claims.selectedNode(work.target()).equals(node)) {
      work.transfer().note(Annotations.SELECTED_NODE, null);
      work.transfer().save();
    }
    throw startOver(work, Waits.cleanup());
  }
}
