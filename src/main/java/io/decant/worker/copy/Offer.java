package io.decant.worker.copy;

import io.decant.worker.os.Stat;
import org.jspecify.annotations.Nullable;

/**
 * What a source volume holds.
 *
 * @param diskBytes the size of its disk, or -1 if it has none
 * @param onlyDisk whether there is nothing else
 * @param attributes those of a disk that is a file
 */
record Offer(long diskBytes, boolean onlyDisk, Stat.@Nullable Attributes attributes) {
  boolean hasDisk() {
    return diskBytes >= 0;
  }
}
