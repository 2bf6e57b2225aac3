package io.decant.provision;

import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;

/** How a plugin, or the provisioner, refuses a volume. */
public final class Reasons {
  private Reasons() {}

  /** For a request that no retry can mend. */
  public static Halt invalid(String message) {
    return Halt.failed(Reason.PROVISIONING_FAILED.text(), message);
  }
}
