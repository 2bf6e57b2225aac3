package io.decant.worker.support;

import io.decant.protocol.Target;

/** The same volume, as another job describes it. */
public final class Targets {
  private Targets() {}

  public static Target attempt(Target target, String transferId) {
    return with(target, transferId, target.owner(), target.replace());
  }

  public static Target ofAnotherClaim(Target target) {
    return with(target, "other-1", "other", target.replace());
  }

  public static Target replacing(Target target) {
    return with(target, target.transferId(), target.owner(), true);
  }

  private static Target with(Target target, String transferId, String owner, boolean replace) {
    return new Target(
        target.volume(),
        transferId,
        owner,
        replace,
        target.claimBytes(),
        target.overhead(),
        target.diskBytes(),
        target.preallocate());
  }
}
