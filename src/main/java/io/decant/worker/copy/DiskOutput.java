package io.decant.worker.copy;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Takes a disk's extents in rising order, for a volume here or one in another pod. */
interface DiskOutput {
  int CHUNK = 1 << 20;

  /** A buffer of {@link #CHUNK} bytes for the next extent. */
  ByteBuffer buffer();

  /** Takes what remains of the buffer that {@link #buffer} gave. */
  void data(long offset, ByteBuffer data) throws IOException;

  /** Says that everything before the mark has been given. */
  void mark(Mark mark) throws IOException;
}
