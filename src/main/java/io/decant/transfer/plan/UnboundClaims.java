package io.decant.transfer.plan;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.WarningEvents;
import io.decant.local.ProvisioningStatus;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/** Finds why a claim has no volume. */
@ApplicationScoped
public class UnboundClaims {
  private final Caches caches;
  private final ProvisioningStatus local;
  private final WarningEvents warnings;
  private final ClaimPlacement placement;

  @Inject
  UnboundClaims(
      Caches caches, ProvisioningStatus local, WarningEvents warnings, ClaimPlacement placement) {
    this.caches = caches;
    this.local = local;
    this.warnings = warnings;
    this.placement = placement;
  }

  /** Its provisioner's own words, if that has any. */
  public Optional<Outcome.Explained> obstacle(PersistentVolumeClaim claim) {
    if (Claims.volumeName(claim).isPresent()) {
      return Optional.empty();
    }
    return caches.classOf(claim).filter(found -> Claims.isLocal(found.getProvisioner())).isPresent()
        ? local.of(claim)
        : warnings
            .latest(claim, Reason.PROVISIONING_FAILED.text())
            .map(Reason.PROVISIONING_FAILED::outcome);
  }

  /** What to tell whoever waits for the claim. It is never final, since its class can be mended. */
  public Outcome.Explained explain(PersistentVolumeClaim claim) {
    Outcome.Explained obstacle = obstacle(claim).orElse(null);
    if (obstacle != null) {
      String message = "Claim " + Meta.key(claim) + " gets no volume yet: " + obstacle.message();
      return obstacle instanceof Outcome.Waiting
          ? new Outcome.Waiting(obstacle.reason(), message)
          : new Outcome.Retry(obstacle.reason(), message);
    }
    if (placement.unplaced(claim)) {
      return Reason.WAIT_FOR_FIRST_CONSUMER.outcome(
          "The storage class waits until the scheduler places a pod that uses the claim.");
    }
    if (Claims.className(claim) == null && Claims.volumeName(claim).isEmpty()) {
      return Reason.NO_STORAGE_CLASS.outcome(
          "Claim "
              + Meta.key(claim)
              + " has no storage class, and no existing volume fits it: name a class, or mark one as the default.");
    }
    return Reason.WAITING_FOR_VOLUME.outcome(
        "Waiting for claim " + Meta.key(claim) + " to get its volume.");
  }
}
