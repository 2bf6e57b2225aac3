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
import org.jspecify.annotations.Nullable;

/**
 * Keeps parts of a stream at their own offsets, for a second look: a little in a sparse temporary
 * file, then as much as fits in the target volume, and the rest in that file again.
 */
public final class Spool implements Closeable {
  /** Every streamed qcow2 spools a few tables, which is not worth an event. */
  private static final long NOTICE_BYTES = 16L * Memory.MIB;

  private static final long FLUSH_BYTES = 16L * Memory.MIB;
  private static final int MAX_RANGES = 200_000;

  /** Neighbouring pieces of an image overlap by less than this. */
  private static final int MARGIN = 512;

  private final Scratch scratch;
  private final String why;
  private final Path path;
  private final OpenFile file;
  private final TreeMap<Long, Long> endByStart = new TreeMap<>();
  private long stored;
  private long unflushed;
  private boolean askedForRoom;
  private @Nullable SpareRoom room;

  /** The offsets in the stream of what is in the room. */
  private long roomFrom;

  private long roomTo;

  /** A run of bytes that have been read, and not yet given back. */
  private long readFrom;

  private long readTo;

  /** Where spools go, and how many bytes each may hold. */
  public record Scratch(Path directory, SpareRoom.Source volume, long limit, Progress progress) {}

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
      spool.askedForRoom = true;
      spool.announce("temporary storage");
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
    if (stored > NOTICE_BYTES && !askedForRoom) {
      askedForRoom = true;
      room = scratch.volume().open().orElse(null);
      roomFrom = offset;
      roomTo = offset;
    }
    if (room != null && offset >= roomFrom && offset < roomFrom + room.length()) {
      int length = (int) Math.min(bytes.remaining(), roomFrom + room.length() - offset);
      storeInRoom(room, offset, bytes.slice(bytes.position(), length));
      store(offset + length, bytes.slice(bytes.position() + length, bytes.remaining() - length));
    } else {
      store(offset, bytes);
    }
  }

  private void storeInRoom(SpareRoom spare, long offset, ByteBuffer bytes) throws IOException {
    announce("the target volume");
    roomTo = Math.max(roomTo, offset + bytes.remaining());
    if (!spare.zeroed() || !Memory.isZero(bytes)) {
      write(spare.file(), spare.start() + offset - roomFrom, bytes);
    }
  }

  private void write(OpenFile to, long offset, ByteBuffer bytes) throws IOException {
    to.write(bytes, offset);
    unflushed += bytes.remaining();
    if (unflushed > FLUSH_BYTES) {
      to.evict(0, 0);
      unflushed = 0;
    }
  }

  private void store(long offset, ByteBuffer bytes) throws IOException {
    if (Memory.isZero(bytes)) {
      return;
    }
    stored += bytes.remaining();
    if (stored > scratch.limit()) {
      throw Failure.tooSmall("more than ", scratch.limit(), scratch.limit() / 2);
    }
    if (stored > NOTICE_BYTES && askedForRoom) {
      announce("temporary storage");
    }
    try {
      write(file, offset, bytes);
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

  private void announce(String place) {
    scratch.progress().notice("Spooling", "Spooling to " + place + " because " + why);
  }

  /** Fills the buffer if all of the range was kept. What is in the volume can be read only once. */
  public boolean read(long offset, ByteBuffer into) throws IOException {
    Map.Entry<Long, Long> range = endByStart.floorEntry(offset);
    if (range == null || range.getValue() < offset + into.remaining()) {
      return false;
    }
    long end = offset + into.remaining();
    long from = Math.clamp(roomFrom, offset, end);
    long to = Math.clamp(roomTo, from, end);
    readPart(file, offset, from - offset, into);
    if (room != null && from < to) {
      readPart(room.file(), room.start() + from - roomFrom, to - from, into);
      markRead(room, from, to);
    }
    readPart(file, to, end - to, into);
    return true;
  }

  private static void readPart(OpenFile from, long offset, long length, ByteBuffer into)
      throws IOException {
    ByteBuffer part = into.slice(into.position(), (int) length);
    from.read(part, offset);
    Memory.zero(part);
    Memory.skip(into, (int) length);
  }

  /** Frees what has been read, since the disk that is made from it needs the same room. */
  private void markRead(SpareRoom spare, long from, long to) {
    if (from < readFrom || from > readTo || readTo - readFrom > Memory.MIB) {
      free(spare, readFrom + MARGIN, readTo - MARGIN);
      readFrom = from;
      readTo = to;
    }
    readTo = Math.max(readTo, to);
  }

  private void free(SpareRoom spare, long from, long to) {
    long shift = spare.start() - roomFrom;
    long start = Memory.alignUp(from + shift, Memory.PAGE) - shift;
    long end = Memory.alignDown(to + shift, Memory.PAGE) - shift;
    Map.Entry<Long, Long> range = endByStart.floorEntry(start);
    if (start < end && range != null && range.getValue() >= end && endByStart.size() < MAX_RANGES) {
      endByStart.put(range.getKey(), start);
      endByStart.put(end, range.getValue());
      spare.file().punch(start + shift, end - start);
    }
  }

  @Override
  public void close() throws IOException {
    SpareRoom used = room;
    room = null;
    try (file) {
      Files.deleteIfExists(path);
      if (used != null) {
        used.cleaner().clean(roomTo - roomFrom);
      }
    }
  }
}
