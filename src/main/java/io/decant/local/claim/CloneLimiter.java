package io.decant.local.claim;

import io.decant.api.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.function.Supplier;

/** Keeps the clones that agents make within the limits on transfers. */
public interface CloneLimiter {
  /**
   * Halts until the clone may go on, and then takes its next step.
   *
   * @param begun whether the agent holds some of it already
   */
  Outcome cloneInTurn(
      PersistentVolumeClaim claim, Key source, String node, boolean begun, Supplier<Outcome> step);
}
