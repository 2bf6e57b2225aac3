package io.decant.worker.io;

import io.decant.protocol.Report;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.Closeable;
import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one file, wherever they come from. The least that a subclass offers is a stream that
 * can be read once; a size, seeking and a version each make more formats cheap or resumable.
 */
public abstract class ByteSource implements Closeable {
  public static final long UNKNOWN = Report.UNKNOWN;

  private long position;
  private @Nullable ByteBuffer discarded;

  /**
   * Reads at least one byte into a direct buffer that has room, or returns -1 at the end. The
   * offset follows on from the last read unless the source is {@link #seekable}.
   */
  protected abstract int readAt(long offset, ByteBuffer into) throws IOException;

  /** The length in bytes, or {@link #UNKNOWN}. */
  public long size() {
    return UNKNOWN;
  }

  /** Whether {@link #seek} can go back, and forward without reading. Implies a known size. */
  public boolean seekable() {
    return false;
  }

  /** Equal between attempts only if the bytes are. Empty if a later attempt cannot resume. */
  public String version() {
    return "";
  }

  /**
   * Writes what a later worker needs to read on from an offset at or shortly behind the position,
   * with no byte before it. False if there is no such point. Another thread may be reading.
   */
  public boolean saveRestart(long offset, RestartWriter out) throws IOException {
    return seekable();
  }

  /** Takes up what {@link #saveRestart} wrote, and returns the offset, or an earlier one. */
  protected long restore(long offset, DataInput in) throws IOException {
    return offset;
  }

  /** Moves a source that has not been read to an offset that an earlier worker saved. */
  public final void restartAt(long offset, DataInput in) throws IOException {
    position = restore(offset, in);
    seek(offset);
  }

  /** Fills the buffer from far ahead in a stream, which stays where it is. False if it cannot. */
  public boolean readAhead(long offset, ByteBuffer into) throws IOException {
    return false;
  }

  /** Called once the reader has all that it needs, to run any check that needs the whole file. */
  public void finish() throws IOException {}

  @Override
  public void close() throws IOException {}

  public final long position() {
    return position;
  }

  /** Reads at least one byte, or returns -1 at the end. */
  public final int read(ByteBuffer into) throws IOException {
    if (!into.hasRemaining()) {
      return 0;
    }
    int count = readAt(position, into);
    position += Math.max(0, count);
    return count;
  }

  /** Reads until the buffer is full or the source ends, and returns the number of bytes read. */
  public final int fill(ByteBuffer into) throws IOException {
    int start = into.position();
    for (int count = 0; count >= 0 && into.hasRemaining(); ) {
      count = read(into);
    }
    return into.position() - start;
  }

  /** Moves to an offset, or to the end of a stream that is shorter. */
  public final void seek(long offset) throws IOException {
    if (seekable()) {
      position = offset;
    } else if (offset < position) {
      throw new IllegalStateException("a stream cannot go back");
    }
    while (position < offset) {
      if (read(discarded(offset - position)) < 0) {
        return;
      }
    }
  }

  /** Room for up to this many bytes that nobody wants. */
  protected final ByteBuffer discarded(long bytes) {
    int length = (int) Math.min(256 << 10, bytes);
    if (discarded == null || discarded.capacity() < length) {
      discarded = Memory.allocate(length);
    }
    return discarded.clear().limit(length);
  }

  /** Reads a stream to its end. */
  public final void drain() throws IOException {
    if (!seekable()) {
      seek(Long.MAX_VALUE);
    }
  }

  public static Failure truncated(String what) {
    return Failure.corrupt("the " + what + " ends too early: the file is truncated");
  }
}
