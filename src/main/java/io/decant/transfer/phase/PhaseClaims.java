package io.decant.transfer.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Stale;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.plan.UnboundClaims;
import io.decant.transfer.temporary.RecycledVolumes;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds and makes the claims that phases work on. */
@ApplicationScoped
public class PhaseClaims {
  private static final Pattern ANNOTATION_TEMPLATE =
      Pattern.compile("\\$\\{pvc\\.annotations\\['([^']+)']}");

  private final Caches caches;
  private final Temporaries temporaries;
  private final ClaimPlacement placement;
  private final CloneSources sources;
  private final UnboundClaims unbound;
  private final EventRecorder events;
  private final RecycledVolumes recycled;
  private final TemporarySizes sizes;
  private final LiveReader live;

  @Inject
  PhaseClaims(
      Caches caches,
      Temporaries temporaries,
      ClaimPlacement placement,
      CloneSources sources,
      UnboundClaims unbound,
      EventRecorder events,
      RecycledVolumes recycled,
      TemporarySizes sizes,
      LiveReader live) {
    this.sizes = sizes;
    this.live = live;
    this.caches = caches;
    this.temporaries = temporaries;
    this.placement = placement;
    this.sources = sources;
    this.unbound = unbound;
    this.events = events;
    this.recycled = recycled;
  }

  /** A temporary claim that was deleted or lost its volume makes the transfer start over. */
  Optional<PersistentVolumeClaim> find(PhaseContext context, ClaimRole role) {
    if (role == ClaimRole.TARGET) {
      return Optional.of(context.target());
    }
    Optional<PersistentVolumeClaim> found =
        temporaries.find(context.owner(), caches.claims(), context.key(role));
    if (found.filter(claim -> Meta.deleting(claim) || Claims.lost(claim)).isPresent()) {
      throw startOver(context, Waits.cleanup());
    }
    if (found.filter(recycled::caughtBy).isPresent()) {
      events.normal(
          context.target(),
          "VolumeNotCloned",
          "Kubernetes bound the temporary claim to an existing volume. That is left as it is, and the clone starts again.");
      throw startOver(context, Waits.cleanup());
    }
    Optional<String> deleted = found.flatMap(placement::deletedNode);
    if (deleted.isPresent()) {
      events.warning(
          context.target(),
          "NodeRemoved",
          "Node " + deleted.get() + " was deleted, so the transfer starts again on another.");
      throw startOverElsewhere(context, deleted.get());
    }
    if (role == ClaimRole.STAGING && found.isPresent()) {
      passOnRefusedNode(context, found.get());
    }
    return found;
  }

  /** The claim that an image is written to, made if need be. */
  PersistentVolumeClaim toFill(PhaseContext context, ClaimRole role) {
    long bytes = sizes.toFill(context.target());
    PersistentVolumeClaim into =
        find(context, role)
            .orElseGet(() -> create(context, draft(context, role, bytes, Optional.empty())));
    if (role == ClaimRole.STAGING) {
      context.transfer().updateWorker(worker -> worker.withTemporaryClaim(Meta.name(into)));
    }
    return into;
  }

  /** The claim that an earlier phase made. */
  PersistentVolumeClaim get(PhaseContext context, ClaimRole role) {
    return find(context, role)
        .orElseThrow(() -> new Stale("The cache does not hold " + context.key(role) + " yet."));
  }

  /**
   * A temporary claim like the target. It inherits next to none of the target's metadata, since it
   * may live in a namespace where the requester has no say.
   *
   * @param home the node to use unless the target's consumer has chosen one
   */
  PersistentVolumeClaimBuilder draft(
      PhaseContext context, ClaimRole role, long bytes, Optional<String> home) {
    PersistentVolumeClaim target = context.target();
    Optional<String> chosen =
        role == ClaimRole.STAGING ? Claims.selectedNode(target) : Optional.empty();
    Map<String, String> annotations = new HashMap<>();
    if (role == ClaimRole.STAGING) {
      annotations.putAll(secretTemplateInputs(context));
      annotations.putAll(
          context.transfer().summary().adapter().requestCopy(target, context.view()));
    }
    if (context.request().source() instanceof Source.Upload) {
      // virtctl looks for it before it uses a DataVolume again.
      annotations.put(Annotations.UPLOAD_TARGET, "");
    } else if (context.request().source() instanceof RemoteImage) {
      // Forklift finds the importer by it.
      annotations.put(Annotations.IMPORT_POD, ImportPhase.podOf(context, role).name());
    }
    chosen.ifPresent(node -> annotations.put(Annotations.CONSUMER_NODE, node));
    chosen.or(() -> home).ifPresent(node -> annotations.put(Annotations.SELECTED_NODE, node));
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(context.key(role).namespace())
        .withName(context.key(role).name())
        .addToLabels(Labels.FILLING_UP_ALERT, "disabled")
        .withAnnotations(annotations)
        .endMetadata()
        .withNewSpec()
        .withAccessModes(target.getSpec().getAccessModes())
        .withVolumeMode(target.getSpec().getVolumeMode())
        .withStorageClassName(Claims.className(target))
        .withVolumeAttributesClassName(
            role == ClaimRole.STAGING ? target.getSpec().getVolumeAttributesClassName() : null)
        .withNewResources()
        .addToRequests("storage", Sizes.quantity(bytes))
        .endResources()
        .endSpec();
  }

  /**
   * The annotations by which a class names a driver's Secret. In another namespace they could name
   * a stranger's.
   */
  private Map<String, String> secretTemplateInputs(PhaseContext context) {
    PersistentVolumeClaim target = context.target();
    Set<String> keys =
        caches.classOf(target).stream()
            .flatMap(found -> found.getParameters().values().stream())
            .flatMap(value -> ANNOTATION_TEMPLATE.matcher(value).results())
            .map(match -> match.group(1))
            .collect(Collectors.toSet());
    if (keys.isEmpty()
        || !context.key(ClaimRole.STAGING).namespace().equals(Meta.namespace(target))) {
      return Map.of();
    }
    Map<String, String> inputs = new HashMap<>(Meta.annotations(live.confirm(target)));
    inputs.keySet().retainAll(keys);
    return inputs;
  }

  PersistentVolumeClaim create(PhaseContext context, PersistentVolumeClaimBuilder draft) {
    return temporaries.create(context.owner(), draft.build());
  }

  /** Halts until a pod can use the claim: it is bound, or only a pod will make it bind. */
  void requireUsable(PersistentVolumeClaim claim) {
    if (Claims.bound(claim) && caches.volumeOf(claim).isPresent()) {
      return;
    }
    if (unbound.obstacle(claim).isPresent() || !placement.unplaced(claim)) {
      throw new Halt(unbound.explain(claim));
    }
  }

  /**
   * Begins a new attempt if this one has made anything, and returns the halt that ends the pass.
   */
  Halt startOver(PhaseContext context, Outcome.Explained why) {
    if (temporaries.of(context.target()).stream()
        .anyMatch(made -> temporaries.serves(made, context.owner()))) {
      context.transfer().beginNewAttempt();
    }
    return new Halt(why);
  }

  /** A clone that a writer overlapped may hold parts of two states, so it is made again. */
  void startOverIfWritten(PhaseContext context) {
    Optional<String> writer = sources.writer(context.source(), context.view());
    if (writer.isPresent()) {
      throw startOver(context, Waits.sourceInUse(context.source(), writer.get()));
    }
  }

  /**
   * A provisioner that cannot use a node says so by unselecting it. The scheduler must hear that.
   */
  private void passOnRefusedNode(PhaseContext context, PersistentVolumeClaim staging) {
    Optional<String> node = Meta.annotation(staging, Annotations.CONSUMER_NODE);
    if (node.isEmpty()
        || Claims.volumeName(staging).isPresent()
        || Claims.selectedNode(staging).isPresent()) {
      return;
    }
    String cause =
        unbound
            .obstacle(staging)
            .map(Outcome.Explained::message)
            .orElse("the provisioner gave no cause");
    events.warning(
        context.target(),
        "ProvisioningFailed",
        "No volume can be made on node " + node.get() + ": " + cause);
    throw startOverElsewhere(context, node.get());
  }

  private Halt startOverElsewhere(PhaseContext context, String node) {
    if (Claims.selectedNode(context.target()).equals(Optional.of(node))) {
      context
          .transfer()
          .save(new Patch().set(null, "metadata", "annotations", Annotations.SELECTED_NODE));
    }
    return startOver(context, Waits.cleanup());
  }
}
