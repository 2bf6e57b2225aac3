package io.decant.local.claim;

import io.decant.api.Claims;
import io.decant.kube.cache.Caches;
import io.decant.provision.LocalVolume;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Optional;

/** Finds the pool that a claim's writes can fill, also before the claim has its volume. */
public final class SharedPools {
  private SharedPools() {}

  /** As {@link LocalVolume#sharedPool}. */
  public static Optional<String> of(PersistentVolumeClaim claim, Caches caches) {
    Optional<PersistentVolume> volume = caches.volumeOf(claim);
    if (volume.isPresent()) {
      return LocalVolume.sharedPool(volume.get());
    }
    return caches
        .classOf(claim)
        .filter(found -> Claims.isLocal(found.getProvisioner()))
        .map(ClassParameters::of)
        .filter(parameters -> Claims.block(claim) || parameters.plugin().matches("auto|directory"))
        .map(
            parameters ->
                "pool "
                    + parameters.pool()
                    + Claims.selectedNode(claim).map(node -> " on node " + node).orElse(""));
  }
}
