package io.decant.worker.io;

import io.decant.worker.os.OpenFile;
import java.io.IOException;
import java.util.Optional;

/**
 * A part of the target volume that the disk does not need yet.
 *
 * @param zeroed whether what is not written reads as zero
 * @param cleaner gives the room back, and closes the file
 */
public record SpareRoom(OpenFile file, long start, long length, boolean zeroed, Cleaner cleaner) {
  /** Removes every trace of the first bytes of the room. */
  public interface Cleaner {
    void clean(long usedBytes) throws IOException;
  }

  /** Asks a volume for its room. */
  public interface Source {
    Optional<SpareRoom> open() throws IOException;
  }
}
