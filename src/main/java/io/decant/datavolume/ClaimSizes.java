package io.decant.datavolume;

import io.decant.api.Claims;
import io.decant.api.Sizes;
import io.decant.config.CdiSettings;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.Caches;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.jspecify.annotations.Nullable;

/** Turns the size of a disk into the request of its claim, as a DataVolume's storage field does. */
@ApplicationScoped
public class ClaimSizes {
  private final StorageProfiles profiles;
  private final CdiSettings cdiSettings;
  private final Caches caches;

  @Inject
  ClaimSizes(StorageProfiles profiles, CdiSettings cdiSettings, Caches caches) {
    this.profiles = profiles;
    this.cdiSettings = cdiSettings;
    this.caches = caches;
  }

  /** KubeVirt resizes a disk by its claim and the overhead, so nothing else may enter into this. */
  public long claimBytes(long diskBytes, @Nullable String className, boolean withOverhead) {
    return atLeastMinimum(
        Sizes.required(diskBytes, withOverhead ? cdiSettings.overhead(className) : 0), className);
  }

  long atLeastMinimum(long claimBytes, @Nullable String className) {
    return Math.max(
        claimBytes, caches.classes().get(className).map(profiles::minimumBytes).orElse(0L));
  }

  /**
   * Whether a Filesystem source's request is the larger only by overhead that the target does
   * without.
   */
  public boolean shedsOverhead(PersistentVolumeClaim source, long targetBytes, long diskBytes) {
    long sourceBytes = Claims.requestedBytes(source);
    // The first release added the cost of a journal to the request itself.
    long padded =
        caches.classOf(source).filter(StorageProfiles::formatsVolumes).isPresent()
            ? Sizes.withJournal(diskBytes)
            : 0;
    return !Claims.block(source)
        && sourceBytes > targetBytes
        && sourceBytes <= Math.max(padded, claimBytes(diskBytes, Claims.className(source), true));
  }
}
