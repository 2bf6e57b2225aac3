package io.decant.move.handover;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.api.Sizes;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.CacheView;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Deletes a claim and creates its replacement, since a claim's volume and name cannot be changed.
 * The replacement is stored on the held volume first, so any later pass can finish the work.
 */
@ApplicationScoped
public class ClaimReplacer {
  private static final String POLICY = "decant-reserved-names";
  private static final String PROTECTION = "kubernetes.io/pvc-protection";

  /** These passes read live, so no watch wakes them for certain. */
  private static final Duration SOON = Duration.ofSeconds(1);

  private final VolumeHolds holds;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  ClaimReplacer(VolumeHolds holds, LiveReader live, Writes writes) {
    this.holds = holds;
    this.live = live;
    this.writes = writes;
  }

  /** Halts unless nothing would hold up the claim's deletion. */
  public static void requireDeletable(PersistentVolumeClaim claim) {
    Optional<String> finalizer =
        claim.getFinalizers().stream().filter(name -> !name.equals(PROTECTION)).findFirst();
    if (finalizer.isPresent()) {
      throw Reason.CLAIM_NOT_READY.halt(
          "The claim "
              + Meta.key(claim)
              + " has the finalizer "
              + finalizer.get()
              + ", which would keep it from being replaced.");
    }
  }

  /** Throws the API server's refusal if a quota or policy would not admit the replacement. */
  public void requireAdmissible(
      PersistentVolumeClaim claim, Key name, PersistentVolume volume, Optional<String> className) {
    PersistentVolumeClaim replacement = ReplacementClaim.of(live.confirm(claim), name, volume);
    className.ifPresent(replacement.getSpec()::setStorageClassName);
    try {
      writes.dryRunCreate(replacement);
    } catch (KubernetesClientException refusal) {
      // The dry run counts both claims, which never exist together.
      boolean sameUsage =
          name.namespace().equals(Meta.namespace(claim))
              && Objects.equals(Claims.className(claim), Claims.className(replacement));
      if (!sameUsage
          || !ApiErrors.explain(refusal).is(Reason.ERR_EXCEEDED_QUOTA)
          || isOverQuota(name.namespace())) {
        throw refusal;
      }
    }
  }

  private boolean isOverQuota(String namespace) {
    return live.list(ResourceQuota.class, namespace).stream()
        .flatMap(quota -> Stream.ofNullable(quota.getStatus()))
        .anyMatch(
            status ->
                status.getUsed().entrySet().stream()
                    .filter(
                        used ->
                            used.getKey().matches(".*(requests[.]storage|persistentvolumeclaims)"))
                    .anyMatch(
                        used ->
                            Sizes.bytes(used.getValue())
                                > Sizes.bytes(
                                    status
                                        .getHard()
                                        .getOrDefault(used.getKey(), used.getValue()))));
  }

  /** Passes the point of no return, once the name is seen to be reserved. */
  public HeldVolume commit(
      HasMetadata request,
      HeldVolume held,
      PersistentVolumeClaim claim,
      PersistentVolume successor) {
    Key name = held.handover().name();
    requireDeletable(claim);
    requireAdmissible(claim, name, successor, Optional.empty());
    PersistentVolumeClaim replacement = ReplacementClaim.of(live.confirm(claim), name, successor);
    if (!refusesEmptyClaim(replacement)) {
      throw new Halt(
          Reason.WAITING_FOR_VOLUME.outcome(
              "Waiting for the ValidatingAdmissionPolicy "
                  + POLICY
                  + " to reserve the name "
                  + name
                  + ".",
              SOON));
    }
    live.confirm(request);
    return store(held, replacement);
  }

  private boolean refusesEmptyClaim(PersistentVolumeClaim replacement) {
    try {
      writes.dryRunCreate(replacement.edit().editSpec().withVolumeName(null).endSpec().build());
      return false;
    } catch (KubernetesClientException refusal) {
      return ApiErrors.explain(refusal).message().contains(POLICY);
    }
  }

  private HeldVolume store(HeldVolume held, PersistentVolumeClaim replacement) {
    Handover next = held.handover().with(replacement);
    return new HeldVolume(
        writes.annotate(
            held.volume(), Map.of(HeldVolume.HANDOVER, Serialization.SERIALIZATION.asJson(next))),
        next);
  }

  /**
   * For a committed handover. Halts until the replacement is bound, and returns false if its user
   * has deleted it or its namespace.
   */
  public boolean complete(HeldVolume held, CacheView view) {
    Handover handover = held.handover();
    Key name = handover.name();
    view.follow(HasMetadata.getKind(PersistentVolumeClaim.class), handover.claim());
    view.follow(HasMetadata.getKind(PersistentVolumeClaim.class), name);
    Key volume = Key.cluster(Objects.requireNonNull(handover.successor()));
    view.follow(HasMetadata.getKind(PersistentVolume.class), volume);
    PersistentVolume successor =
        live.get(PersistentVolume.class, volume)
            .filter(found -> !Meta.deleting(found))
            .orElseThrow(
                () ->
                    Reason.STORAGE_MISSING.halt(
                        "Someone has deleted the new volume "
                            + handover.successor()
                            + ". The data is kept in volume "
                            + Meta.name(held.volume())
                            + "."));
    boolean sameVolume = Meta.name(successor).equals(Meta.name(held.volume()));
    Optional<PersistentVolumeClaim> previous =
        live.get(PersistentVolumeClaim.class, handover.claim()).filter(held::cameFrom);
    if (!isKeptFor(successor, name) && (!sameVolume || previous.isEmpty())) {
      successor = holds.preBind(sameVolume ? successor : retainLike(handover, successor), name);
    }
    if (previous.isPresent()) {
      // It may have been labelled since.
      store(held, ReplacementClaim.of(previous.get(), name, successor));
      writes.delete(previous.get());
      throw rebinding(
          "Waiting for the earlier claim to go, which a pod or a finalizer may hold up.");
    }
    return bind(handover, successor, sameVolume);
  }

  private boolean bind(Handover handover, PersistentVolume successor, boolean sameVolume) {
    Key name = handover.name();
    PersistentVolumeClaim claim = live.get(PersistentVolumeClaim.class, name).orElse(null);
    if (claim == null) {
      if (Meta.text(successor.getSpec().getClaimRef().getUid()).isPresent()) {
        return false;
      }
      if (live.get(Namespace.class, Key.cluster(name.namespace()))
          .filter(found -> !Meta.deleting(found))
          .isEmpty()) {
        // A volume on its way to another namespace stays, since its own namespace did not go.
        if (!sameVolume) {
          writes.patch(
              successor, VolumeHolds.withClaim(new Patch(), successor, handover.previousClaim()));
        }
        return false;
      }
      writes.create(Objects.requireNonNull(handover.replacement()));
    } else if (Claims.volumeName(claim)
        .filter(other -> !other.equals(Meta.name(successor)))
        .isPresent()) {
      throw Reason.NAME_TAKEN.halt(
          "Another claim has the name "
              + name
              + ". The data waits in volume "
              + Meta.name(successor)
              + ".");
    } else if (Claims.bound(claim)) {
      return true;
    } else {
      holds.resumeBinding(claim, successor);
    }
    throw rebinding("Kubernetes is binding the claim to its volume.");
  }

  /** Data that was retained stays so. */
  private PersistentVolume retainLike(Handover handover, PersistentVolume successor) {
    return handover.reclaimPolicy().equals(VolumeHolds.RETAIN)
        ? writes.patch(successor, VolumeHolds.withPolicy(successor, VolumeHolds.RETAIN))
        : successor;
  }

  private static boolean isKeptFor(PersistentVolume volume, Key name) {
    return LocalVolume.claimOf(volume).equals(Optional.of(name));
  }

  private static Halt rebinding(String message) {
    return new Halt(Reason.WAITING_FOR_VOLUME.outcome(message, SOON));
  }
}
