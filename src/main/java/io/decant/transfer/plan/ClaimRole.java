package io.decant.transfer.plan;

/** The claim that a phase works on. */
public enum ClaimRole {
  /** The user's own claim. */
  TARGET,
  /** The temporary claim whose volume the target takes over. */
  STAGING,
  /** A temporary claim restored from a snapshot, for a copy to read. */
  RESTORED
}
