package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.ClaimSpec;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.config.CdiSettings;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.Caches;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.TreeMap;

/** Completes a plain claim as a DataVolume's {@code storage} is completed. */
@ApplicationScoped
public class ProfileDefaults {
  /**
   * Kubernetes makes a missing mode Filesystem before any webhook sees it, so this stands for none.
   */
  private static final String NO_MODE = "FromStorageProfile";

  private final Caches caches;
  private final StorageProfiles profiles;
  private final CdiSettings cdiSettings;

  @Inject
  ProfileDefaults(Caches caches, StorageProfiles profiles, CdiSettings cdiSettings) {
    this.caches = caches;
    this.profiles = profiles;
    this.cdiSettings = cdiSettings;
  }

  /** The fields to set, by their JSON pointers. Halts if there are no defaults. */
  public Map<String, Object> of(PersistentVolumeClaim claim) {
    PersistentVolumeClaimSpec spec = claim.getSpec();
    String mode = NO_MODE.equals(spec.getVolumeMode()) ? null : spec.getVolumeMode();
    var asked =
        new ClaimSpec(
            spec.getAccessModes(),
            mode,
            Claims.className(claim),
            null,
            null,
            null,
            null,
            null,
            null);
    boolean archive = Meta.is(claim, Annotations.CONTENT_TYPE, "archive");
    StorageChoice choice =
        StorageChoice.of(asked, true, archive, caches.classes().list(), profiles::modes);
    Map<String, Object> fields =
        new TreeMap<>(
            Map.of(
                "/spec/accessModes",
                choice.accessModes(),
                "/spec/volumeMode",
                choice.volumeMode()));
    if (choice.className() != null) {
      fields.put("/spec/storageClassName", choice.className());
    }
    long bytes = spec.getResources() == null ? 0 : Claims.requestedBytes(claim);
    // A claim that is restored with its volume was enlarged when it was first made.
    if (bytes > 0 && Claims.volumeName(claim).isEmpty()) {
      double overhead = choice.block() ? 0 : cdiSettings.overhead(choice.className());
      fields.put(
          "/spec/resources/requests/storage",
          Sizes.quantity(profiles.claimBytes(bytes, overhead, choice.storageClass())));
    }
    return fields;
  }
}
