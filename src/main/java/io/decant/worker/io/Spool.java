package io.decant.worker.io;

import io.decant.protocol.Quantities;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A sparse temporary file that keeps parts of a stream at their own offsets, for a second look. */
public final class Spool implements Closeable {
  /** Every streamed qcow2 spools a few tables, which is not worth an event. */
  private static final long NOTICE_BYTES = 16L * Memory.MIB;

  private static final long FLUSH_BYTES = 16L * Memory.MIB;
  private static final int MAX_RANGES = 200_000;

  private final Scratch scratch;
  private final String why;
  private final Path path;
  private final OpenFile file;
  private final TreeMap<Long, Long> endByStart = new TreeMap<>();
  private long stored;
  private long flushed;

  /** Where spools go, and how many bytes each may hold. */
  public record Scratch(Path directory, long limit, Progress progress) {}

  /** {@code why} completes the sentence "Spooling to temporary storage because". */
  public Spool(Scratch scratch, String why) throws IOException {
    this.scratch = scratch;
    this.why = why;
    this.path = scratch.directory().resolve("decant-spool-" + Long.toHexString(System.nanoTime()));
    Files.createFile(path);
    this.file = OpenFile.forWriting(path.toString());
    file.setMode(0600);
  }

  /** A seekable copy of a stream that has not been read yet. It finishes the stream. */
  public static ByteSource whole(ByteSource stream, Scratch scratch, String why)
      throws IOException {
    var spool = new Spool(scratch, why);
    try {
      spool.announce();
      ByteBuffer chunk = Memory.allocate(Memory.MIB);
      for (long at = 0; stream.fill(chunk.clear()) > 0; at = stream.position()) {
        spool.keep(at, chunk.flip());
      }
      stream.finish();
      spool.file.resize(stream.position());
      return new TransparentWrapper(new FileSource(spool.file)) {
        @Override
        public String version() {
          return "";
        }

        @Override
        public void close() throws IOException {
          spool.close();
        }
      };
    } catch (IOException | RuntimeException e) {
      spool.close();
      throw e;
    }
  }

  /** Offsets must not decrease from one call to the next. */
  public void keep(long offset, ByteBuffer bytes) throws IOException {
    long end = offset + bytes.remaining();
    Map.Entry<Long, Long> last = endByStart.lastEntry();
    if (last != null && last.getValue() >= offset) {
      endByStart.put(last.getKey(), Math.max(end, last.getValue()));
    } else if (endByStart.size() < MAX_RANGES) {
      endByStart.put(offset, end);
    } else {
      return;
    }
    if (!Memory.isZero(bytes)) {
      store(offset, bytes);
    }
  }

  private void store(long offset, ByteBuffer bytes) throws IOException {
    stored += bytes.remaining();
    if (stored > scratch.limit()) {
      throw Failure.tooSmall("more than ", scratch.limit(), scratch.limit() / 2);
    }
    if (stored > NOTICE_BYTES) {
      announce();
    }
    try {
      file.write(bytes, offset);
      if (stored - flushed > FLUSH_BYTES) {
        file.evict(0, 0);
        flushed = stored;
      }
    } catch (OsError e) {
      if (!e.isOutOfSpace()) {
        throw e;
      }
      throw Failure.permanent(
          "NoScratchSpace",
          "spooling needs more than the %s available in %s; it is needed because %s"
              .formatted(Quantities.text(stored), scratch.directory(), why));
    }
  }

  private void announce() {
    scratch.progress().notice("Spooling", "Spooling to temporary storage because " + why);
  }

  /** Fills the buffer if all of the range was kept. */
  public boolean read(long offset, ByteBuffer into) throws IOException {
    Map.Entry<Long, Long> range = endByStart.floorEntry(offset);
    if (range == null || range.getValue() < offset + into.remaining()) {
      return false;
    }
    file.read(into, offset);
    Memory.zero(into);
    into.position(into.limit());
    return true;
  }

  @Override
  public void close() throws IOException {
    try (file) {
      Files.deleteIfExists(path);
    }
  }
}
