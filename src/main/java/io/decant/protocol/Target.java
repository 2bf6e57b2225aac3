package io.decant.protocol;

import org.jspecify.annotations.Nullable;

/**
 * A volume to fill.
 *
 * @param transferId names one attempt; only receipts and checkpoints of this very id count
 * @param owner the claim's UID; an id of the form {@code <owner>-<suffix>} is one of its attempts
 * @param replace whether someone's data may be overwritten
 * @param claimBytes the claim's request, which a disk in a Filesystem volume must not exceed
 * @param overhead the share of a Filesystem volume that an imported disk does not grow into
 * @param diskBytes the exact size to grow a disk to. With 0 an import takes whatever is usable, and
 *     a clone keeps its size
 * @param pool for people: storage that the volume shares with others, and that enforces no size
 */
public record Target(
    Volume volume,
    String transferId,
    String owner,
    boolean replace,
    long claimBytes,
    double overhead,
    long diskBytes,
    boolean preallocate,
    @Nullable String pool) {
  /** A volume whose storage is its own. */
  public Target(
      Volume volume,
      String transferId,
      String owner,
      boolean replace,
      long claimBytes,
      double overhead,
      long diskBytes,
      boolean preallocate) {
    this(volume, transferId, owner, replace, claimBytes, overhead, diskBytes, preallocate, null);
  }
}
