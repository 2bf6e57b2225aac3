package io.decant.transfer.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.config.CdiSettings;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.Caches;
import io.decant.transfer.plan.PhaseContext;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;

/** How large a temporary claim, and the disk in it, must be. */
@ApplicationScoped
public class TemporarySizes {
  private final Caches caches;
  private final CdiSettings cdiSettings;

  @Inject
  TemporarySizes(Caches caches, CdiSettings cdiSettings) {
    this.caches = caches;
    this.cdiSettings = cdiSettings;
  }

  /**
   * A small ext4 or XFS needs more than the overhead. Only the volume gets that, because KubeVirt
   * would grow the disk into a larger request. Decant's own provisioner adds it by itself.
   */
  long toFill(PersistentVolumeClaim target) {
    long requested = Claims.requestedBytes(target);
    boolean formatted =
        cdiSettings.overhead(Claims.className(target)) > 0
            && caches
                .classOf(target)
                .filter(found -> !Claims.isLocal(found.getProvisioner()))
                .filter(StorageProfiles::formatsVolumes)
                .isPresent();
    return Meta.number(target, Annotations.DISK_BYTES)
        .filter(_ -> formatted)
        .map(disk -> Math.max(requested, Sizes.withJournal(Math.min(disk, requested))))
        .orElse(requested);
  }

  /**
   * A device's whole content must fit in a file. A target that allows for that is not inflated
   * again.
   */
  long toCopy(PersistentVolumeClaim target, PersistentVolumeClaim from) {
    long needed =
        Claims.block(from) && !Claims.block(target)
            ? Sizes.required(
                Claims.capacityBytes(from), cdiSettings.overhead(Claims.className(target)))
            : 0;
    return Math.max(toFill(target), needed);
  }

  /**
   * Marks the storage's own clone if its disk is smaller than the one asked for.
   *
   * @param original the claim that it stems from, or else one of the same size
   */
  Map<String, String> growthMark(PhaseContext context, PersistentVolumeClaim original) {
    long disk =
        Meta.number(original, Annotations.DISK_BYTES)
            .orElse(
                Sizes.usable(
                    Claims.requestedBytes(original),
                    cdiSettings.overhead(Claims.className(original))));
    return context.request().diskBytes() > disk ? Map.of(Annotations.GROW_DISK, "true") : Map.of();
  }
}
