package io.decant.provision;

import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;

/** The reasons of outcomes and events that more than one class gives or reads. */
final class Reasons {
  static final String FAILED = "ProvisioningFailed";
  static final String BUSY = "NodeIsWorking";
  static final String NO_AGENT = "AgentUnavailable";
  static final String MISSING = "StorageMissing";

  private Reasons() {}

  /** For a request that no retry can mend. */
  static Halt invalid(String message) {
    return Halt.failed(FAILED, message);
  }

  static boolean is(Outcome outcome, String reason) {
    return outcome instanceof Outcome.Explained explained && explained.reason().equals(reason);
  }

  /** Goes on only if the step is done. */
  static void require(Outcome step) {
    if (step instanceof Outcome.Explained explained) {
      throw new Halt(explained);
    }
  }
}
