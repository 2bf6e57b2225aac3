package io.decant.move.handover;

import io.decant.api.Key;
import io.decant.api.Open;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a volume that a request has taken charge of. It is kept on the PersistentVolume,
 * which no tenant can write, and so outlasts the request. Its fields are a stored format.
 *
 * @param claim the one that the volume belonged to
 * @param name that of the claim to be, which nobody else may create meanwhile
 * @param reclaimPolicy the volume's own. It is retained until it is released
 * @param successor the volume of the claim to be. Once this is set, there is no way back
 * @param replacement that claim, from the same moment
 */
public record Handover(
    String requestUid,
    Key claim,
    String claimUid,
    Key name,
    String reclaimPolicy,
    @Nullable String successor,
    @Nullable PersistentVolumeClaim replacement)
    implements Open {

  Handover with(PersistentVolumeClaim next) {
    return new Handover(
        requestUid, claim, claimUid, name, reclaimPolicy, next.getSpec().getVolumeName(), next);
  }

  ObjectReference previousClaim() {
    return new ObjectReferenceBuilder()
        .withNamespace(claim.namespace())
        .withName(claim.name())
        .withUid(claimUid)
        .build();
  }
}
