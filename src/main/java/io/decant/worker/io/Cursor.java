package io.decant.worker.io;

import io.decant.worker.os.Memory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source at offsets that mostly rise. Recent bytes are remembered, so a small step back is
 * free. A stream's skipped bytes are spooled, so that a large one is possible.
 */
public final class Cursor implements Closeable {
  /** A compressed cluster's length is known only to the sector, so neighbours overlap by this. */
  private static final int OVERLAP = 512;

  /** Bytes this far ahead are worth a request of their own, which saves spooling the gap. */
  private static final long FAR = 16L * Memory.MIB;

  private final ByteSource source;
  private final Spool.Scratch scratch;
  private final ByteBuffer ring;
  private @Nullable Spool spool;
  private boolean spooling = true;
  private long ringStart;

  /** The bytes asked for have gone by, and were not kept because something else used them. */
  public static final class Gone extends IOException {
    private static final long serialVersionUID = 1;

    Gone(long offset) {
      super("the image refers back to byte " + offset + ", which the stream has passed");
    }
  }

  public Cursor(ByteSource source, int lookBack, Spool.Scratch scratch) {
    this.source = source;
    this.scratch = scratch;
    this.ring = Memory.allocate(lookBack + 2 * OVERLAP);
    this.ringStart = source.position();
  }

  /** Says that nothing skipped from now on will be wanted. */
  public void stopSpooling() {
    spooling = false;
  }

  /** Forgets what was read, after the source has been moved. */
  public void reset() {
    ringStart = source.position();
  }

  /** The earliest byte that can be read with neither the spool nor a seek. */
  public long remembersFrom() {
    return ringStart;
  }

  /** Fills the buffer, unless the source ends first. */
  public void read(long offset, ByteBuffer into) throws IOException {
    if (spooling && offset - source.position() > FAR && source.readAhead(offset, into)) {
      return;
    }
    if (source.seekable() && (offset < ringStart || offset > source.position())) {
      source.seek(offset);
      ringStart = offset;
    } else if (offset < ringStart) {
      if (spool == null || !spool.read(offset, into)) {
        throw new Gone(offset);
      }
      return;
    } else if (offset > source.position()) {
      passOver(offset);
    }
    for (long at = offset; into.hasRemaining(); ) {
      if (at >= source.position() && !pull(at + into.remaining())) {
        return;
      }
      at += Memory.transfer(remembered(at), into);
    }
  }

  private void passOver(long offset) throws IOException {
    long kept = Math.max(ringStart, source.position() - OVERLAP);
    do {
      while (spooling && kept < source.position()) {
        if (spool == null) {
          spool = new Spool(scratch, "the image's tables follow its data in a stream");
        }
        ByteBuffer bytes = remembered(kept);
        spool.keep(kept, bytes);
        kept += bytes.remaining();
      }
    } while (source.position() < offset + OVERLAP && pull(offset + OVERLAP));
  }

  /** The bytes from {@code offset} on that lie together in the ring. */
  private ByteBuffer remembered(long offset) {
    int index = (int) (offset % ring.capacity());
    return ring.slice(index, Math.clamp(source.position() - offset, 0, ring.capacity() - index));
  }

  /** Reads some more, but not past {@code end}. False at the source's end. */
  private boolean pull(long end) throws IOException {
    int index = (int) (source.position() % ring.capacity());
    int length = (int) Math.min(ring.capacity() - index, end - source.position());
    boolean more = source.read(ring.slice(index, length)) >= 0;
    ringStart = Math.max(ringStart, source.position() - ring.capacity());
    return more;
  }

  @Override
  public void close() throws IOException {
    if (spool != null) {
      spool.close();
    }
  }
}
