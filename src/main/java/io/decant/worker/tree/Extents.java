package io.decant.worker.tree;

import io.decant.worker.os.Names;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The allocated parts of a file. */
public final class Extents {
  /** A file of one block has no hole worth two system calls. */
  private static final long TOO_SMALL_FOR_HOLES = 4096;

  /** Receives one part. */
  public interface Visitor {
    void extent(long offset, int length) throws IOException;
  }

  private Extents() {}

  /** Visits what is allocated in {@code [from, to)}, in parts of at most {@code maxLength}. */
  public static void forEach(OpenFile file, long from, long to, int maxLength, Visitor visitor)
      throws IOException {
    boolean dense = to <= TOO_SMALL_FOR_HOLES;
    for (long at = dense ? from : file.nextData(from, to); at < to; ) {
      long end = dense ? to : file.nextHole(at, to);
      for (; at < end; at += Math.min(maxLength, end - at)) {
        visitor.extent(at, (int) Math.min(maxLength, end - at));
      }
      at = end < to ? file.nextData(end, to) : to;
    }
  }

  /** Reads an extent into the buffer, and flips it. */
  public static ByteBuffer read(OpenFile file, long offset, int length, ByteBuffer into)
      throws IOException {
    if (file.read(into.clear().limit(length), offset) < length) {
      throw Failure.cloneSourceChanged(Names.display(file.name()) + " shrank");
    }
    return into.flip();
  }
}
