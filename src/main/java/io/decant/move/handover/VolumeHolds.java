package io.decant.move.handover;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.local.volume.VolumeReclaimer;
import io.decant.reconcile.Reason;
import io.decant.runtime.Stale;
import io.decant.runtime.Starting;
import io.decant.transfer.plan.CloneSources;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Takes charge of a claim's volume for one request at a time, and lets it go again. */
@ApplicationScoped
public class VolumeHolds {
  static final String RETAIN = "Retain";

  private final Caches caches;
  private final CloneSources sources;
  private final LiveReader live;
  private final Writes writes;
  private final Function<String, List<PersistentVolume>> byRequest;
  private final Function<String, List<PersistentVolume>> byReservedName;

  @Inject
  VolumeHolds(Caches caches, CloneSources sources, LiveReader live, Writes writes) {
    this.caches = caches;
    this.sources = sources;
    this.live = live;
    this.writes = writes;
    byReservedName =
        caches
            .volumes()
            .index(volume -> Meta.annotation(volume, HeldVolume.RESERVED_NAME).stream().toList());
    byRequest =
        caches
            .volumes()
            .index(volume -> Meta.annotation(volume, HeldVolume.REQUEST).stream().toList());
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  /** The volume that is held for a request of this name, which may be gone. It is read live. */
  public Optional<HeldVolume> of(Class<? extends HasMetadata> kind, Key request) {
    return byRequest.apply(HasMetadata.getKind(kind) + " " + request).stream()
        .flatMap(cached -> live.get(PersistentVolume.class, Meta.key(cached)).stream())
        .filter(volume -> HeldVolume.requestOf(volume, kind).equals(Optional.of(request)))
        .findFirst()
        .flatMap(HeldVolume::of);
  }

  /** Whether a claim of this name is missing only because it is being replaced. */
  public boolean reserves(Key claim) {
    return !byReservedName.apply(claim.toString()).isEmpty();
  }

  /** Halts unless the claim holds its finished data, in a volume that no other request holds. */
  public PersistentVolume volumeOf(
      PersistentVolumeClaim claim, HasMetadata request, CacheView view) {
    Optional<PersistentVolume> volume =
        Claims.volumeName(claim).flatMap(name -> view.get(caches.volumes(), Key.cluster(name)));
    Optional<String> cause =
        volume
            .flatMap(HeldVolume::of)
            .filter(held -> !held.isFor(request))
            .flatMap(held -> Meta.annotation(held.volume(), HeldVolume.REQUEST))
            .map(other -> "is being moved by " + other)
            .or(() -> sources.notReady(claim, view));
    return volume
        .filter(found -> cause.isEmpty() && Claims.reservedFor(found, claim))
        .orElseThrow(
            () ->
                Reason.CLAIM_NOT_READY.halt(
                    "The claim " + Meta.key(claim) + " " + cause.orElse("is not bound yet") + "."));
  }

  /** Retains the claim's volume, and reserves {@code name} for the claim that will replace it. */
  public HeldVolume hold(
      HasMetadata request, PersistentVolumeClaim claim, PersistentVolume volume, Key name) {
    if (Meta.has(volume, HeldVolume.HANDOVER)) {
      throw new Stale("The volume is held already.");
    }
    live.confirm(request);
    var handover =
        new Handover(
            Meta.uid(request),
            Meta.key(claim),
            Meta.uid(claim),
            name,
            volume.getSpec().getPersistentVolumeReclaimPolicy(),
            null,
            null);
    Map<String, String> annotations =
        Map.of(
            HeldVolume.HANDOVER, Serialization.SERIALIZATION.asJson(handover),
            HeldVolume.REQUEST, request.getKind() + " " + Meta.key(request),
            HeldVolume.RESERVED_NAME, name.toString());
    return new HeldVolume(
        writes.patch(
            volume,
            withPolicy(volume, RETAIN)
                .annotations(volume, annotations)
                .labels(volume, Map.of(HeldVolume.HANDOVER, "true"))),
        handover);
  }

  /**
   * Keeps the volume for a claim that is yet to be made. From this write on, no kubelet mounts it
   * for the claim that had it.
   */
  public PersistentVolume preBind(PersistentVolume volume, Key claim) {
    return writes.patch(
        volume,
        withClaim(
            new Patch(),
            volume,
            new ObjectReferenceBuilder()
                .withNamespace(claim.namespace())
                .withName(claim.name())
                .build()));
  }

  /**
   * For a claim that was created with its volume's name. Kubernetes often loses a race with itself
   * half-way through such a binding, and would go on only at its next resync, in up to 15 s. Making
   * its next write has it go on now.
   */
  public void resumeBinding(PersistentVolumeClaim claim, PersistentVolume volume) {
    if (VolumeReclaimer.phase(volume).equals("Bound")
        && Meta.uid(claim).equals(volume.getSpec().getClaimRef().getUid())) {
      writes.annotate(claim, Map.of("pv.kubernetes.io/bind-completed", "yes"));
    }
  }

  /**
   * Gives the volume back to its claim. If that is gone or replaced, Kubernetes releases the
   * volume, and its own reclaim policy decides.
   */
  public void release(HeldVolume held) {
    Handover handover = held.handover();
    PersistentVolume volume = held.volume();
    boolean handedOn = Meta.name(volume).equals(handover.successor());
    if (!handedOn
        && !handover
            .claimUid()
            .equals(
                Optional.ofNullable(volume.getSpec().getClaimRef())
                    .map(ObjectReference::getUid)
                    .orElse(""))) {
      volume = writes.patch(volume, withClaim(new Patch(), volume, handover.previousClaim()));
    }
    // The write also has Kubernetes look at the claim now, and not at its next resync.
    live.get(PersistentVolumeClaim.class, handover.claim())
        .filter(held::cameFrom)
        .ifPresent(
            claim -> writes.annotate(claim, Collections.singletonMap(Annotations.MOVE, null)));
    Patch patch =
        withPolicy(volume, handover.reclaimPolicy())
            .set(null, "metadata", "labels", HeldVolume.HANDOVER);
    for (String key : List.of(HeldVolume.HANDOVER, HeldVolume.REQUEST, HeldVolume.RESERVED_NAME)) {
      patch.set(null, "metadata", "annotations", key);
    }
    writes.patch(volume, patch);
  }

  static Patch withPolicy(PersistentVolume volume, String policy) {
    return new Patch()
        .change(
            volume.getSpec().getPersistentVolumeReclaimPolicy(),
            policy,
            "spec",
            "persistentVolumeReclaimPolicy");
  }

  static Patch withClaim(Patch patch, PersistentVolume volume, ObjectReference claim) {
    return patch.change(volume.getSpec().getClaimRef(), claim, "spec", "claimRef");
  }
}
