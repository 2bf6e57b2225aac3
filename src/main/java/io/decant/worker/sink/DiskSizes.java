package io.decant.worker.sink;

import io.decant.protocol.Target;
import io.decant.worker.os.Memory;

/**
 * How large a disk in a Filesystem volume may be.
 *
 * @param capacity the largest image that is accepted
 * @param growTo the size that a smaller one is grown to
 */
record DiskSizes(long capacity, long growTo) {
  /** Far above any disk, yet safe to add to. */
  static final long UNLIMITED = 1L << 60;

  static DiskSizes forImport(Target target, long freeBytes) {
    // What a shared pool has free just now says nothing of the claim's size.
    long available = target.pool() == null ? Math.min(claimed(target), freeBytes) : claimed(target);
    if (target.diskBytes() > 0) {
      // The file is sparse, so the size asked for is granted even if free space is a little short.
      return new DiskSizes(Math.max(available, target.diskBytes()), target.diskBytes());
    }
    long usable = (long) Math.ceil(available / (1 + target.overhead()));
    return new DiskSizes(available, Memory.alignDown(usable, Memory.MIB));
  }

  static DiskSizes forClone(Target target) {
    return new DiskSizes(claimed(target), target.diskBytes());
  }

  private static long claimed(Target target) {
    return target.claimBytes() > 0 ? target.claimBytes() : UNLIMITED;
  }
}
