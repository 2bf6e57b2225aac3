package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.RestartWriter;
import io.decant.worker.os.Memory;
import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** One file in a tar archive. What lies between the parts of a sparse one reads as zero. */
final class TarContent extends ByteSource {
  private final ByteSource archive;
  private final List<Part> parts;
  private final long size;
  private int current;

  /** {@code length} bytes from {@code offset} in the file are at {@code stored} in the archive. */
  record Part(long offset, long length, long stored) {
    long end() {
      return offset + length;
    }
  }

  TarContent(ByteSource archive, List<Part> parts, long size) {
    this.archive = archive;
    this.parts = parts;
    this.size = size;
  }

  List<Part> parts() {
    return parts;
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    if (offset >= size) {
      return -1;
    }
    if (current > 0 && offset < parts.get(current - 1).end()) {
      current = 0;
    }
    while (current < parts.size() && offset >= parts.get(current).end()) {
      current++;
    }
    Part part = current < parts.size() ? parts.get(current) : new Part(size, 0, 0);
    boolean hole = offset < part.offset();
    long available = (hole ? part.offset() : part.end()) - offset;
    ByteBuffer room = into.slice(into.position(), (int) Math.min(into.remaining(), available));
    if (hole) {
      Memory.zero(room);
    } else {
      readPart(part, offset - part.offset(), room);
    }
    Memory.skip(into, room.limit());
    return room.limit();
  }

  /** Fills the buffer from a point within one of the {@link #parts}. */
  void readPart(Part part, long from, ByteBuffer into) throws IOException {
    archive.seek(part.stored() + from);
    archive.fill(into);
    if (into.hasRemaining()) {
      throw ByteSource.truncated("tar archive");
    }
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean seekable() {
    return archive.seekable();
  }

  @Override
  public String version() {
    return seekable() && !archive.version().isEmpty() && !parts.isEmpty()
        ? archive.version() + " at " + parts.getFirst().stored()
        : "";
  }

  @Override
  public boolean saveRestart(long offset, RestartWriter out) throws IOException {
    return !parts.isEmpty() && archive.saveRestart(storedAt(offset), out);
  }

  @Override
  protected long restore(long offset, DataInput in) throws IOException {
    archive.restartAt(storedAt(offset), in);
    return offset;
  }

  /** Where in the archive the data from this offset on begins. */
  private long storedAt(long offset) {
    Part part =
        parts.stream().filter(each -> offset < each.end()).findFirst().orElse(parts.getLast());
    return part.stored() + Math.clamp(offset - part.offset(), 0, part.length());
  }
}
