package io.decant.local.claim;

import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;

/** The claims that were asked to be filled and are not, which a clone must wait for. */
public interface UnfilledClaims {
  boolean includes(PersistentVolumeClaim claim);
}
