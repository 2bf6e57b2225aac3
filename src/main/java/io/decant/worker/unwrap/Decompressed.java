package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.RestartWriter;
import io.decant.worker.io.Wrapper;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.status.Failure;
import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** The content of a compressed file, which may be several members in a row. */
final class Decompressed extends Wrapper {
  /** What a decoder can count on seeing at once, so that no header reaches it in pieces. */
  private static final int LOOK_AHEAD = 128 << 10;

  /** Some publishers append a signature. More than this would be a damaged member. */
  private static final int MAX_TRAILER = 16 << 10;

  private static final int MAX_POINTS = 64;

  /** A search for a restart point is given up after this much input. */
  private static final int MAX_SEARCH = Memory.MIB;

  private final Compression compression;
  private final long pointSpacing;
  private final ConcurrentSkipListMap<Long, Point> pointsByOutput = new ConcurrentSkipListMap<>();
  private Decoder decoder;
  private long lastPoint;
  private final long limit;
  private final ByteBuffer input = Memory.allocate(4 * LOOK_AHEAD).limit(0);
  private boolean inputEnded;
  private boolean betweenMembers;
  private boolean ended;

  /** A place in the input where a new decoder can go on, given this state. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Point(long input, byte[] state) {}

  Decompressed(ByteSource file, Compression compression, Decoder decoder, long limit) {
    super(new Prefetched(file));
    this.pointSpacing =
        file.size() == UNKNOWN ? 4L * Memory.MIB : Checkpoints.interval(file.size()) / 8;
    this.compression = compression;
    this.decoder = decoder;
    this.limit = limit;
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    if (offset > limit) {
      throw Failure.overLimit(
          "the %s data expands to more than %d bytes".formatted(compression.label(), limit));
    }
    int start = into.position();
    while (!ended && into.position() == start) {
      if (betweenMembers) {
        ended = !startNextMember(offset);
      } else {
        decode(offset, into);
      }
    }
    return ended ? -1 : into.position() - start;
  }

  private void decode(long offset, ByteBuffer into) throws IOException {
    refill();
    int unread = input.remaining();
    int room = into.remaining();
    long overdue = consumed() - lastPoint - pointSpacing;
    boolean searching = overdue >= 0 && overdue % pointSpacing < MAX_SEARCH;
    ByteBuffer part =
        input.slice(input.position(), searching ? Math.min(unread, decoder.searchStep()) : unread);
    betweenMembers = decoder.step(part, into, inputEnded && part.limit() == unread);
    Memory.skip(input, part.position());
    WindowBudget.count(decoder);
    if (overdue >= 0 && !betweenMembers) {
      long output = offset + room - into.remaining();
      decoder.snapshot().ifPresent(found -> addPoint(output + found.pending(), found.state()));
    }
    if (!betweenMembers && input.remaining() == unread && into.remaining() == room) {
      throw ByteSource.truncated(compression.label() + " data");
    }
  }

  private long consumed() {
    return inner.position() - input.remaining();
  }

  private void addPoint(long output, byte[] state) {
    lastPoint = consumed();
    pointsByOutput.put(output, new Point(lastPoint, state));
    if (pointsByOutput.size() > MAX_POINTS) {
      pointsByOutput.pollFirstEntry();
    }
  }

  /** A point counts once output beyond it was given, as all before it has passed its checks. */
  @Override
  public boolean saveRestart(long offset, RestartWriter out) throws IOException {
    Map.Entry<Long, Point> point = pointsByOutput.lowerEntry(offset);
    if (point == null) {
      return false;
    }
    pointsByOutput.headMap(point.getKey()).clear();
    out.writeLong(point.getKey());
    out.writeLong(point.getValue().input());
    out.writeSized(point.getValue().state());
    return inner.saveRestart(point.getValue().input(), out);
  }

  @Override
  protected long restore(long offset, DataInput in) throws IOException {
    long output = in.readLong();
    var point = new Point(in.readLong(), RestartWriter.readSized(in));
    Decoder restored = compression.decoder(point.state());
    decoder.close();
    decoder = restored;
    lastPoint = point.input();
    pointsByOutput.put(output, point);
    inner.restartAt(point.input(), in);
    return output;
  }

  private boolean startNextMember(long offset) throws IOException {
    do {
      input.position(Memory.firstNonZero(input, input.position(), input.limit()));
      refill();
    } while (input.hasRemaining() && input.get(input.position()) == 0);
    ByteBuffer magic = input.slice(input.position(), Math.min(16, input.remaining()));
    if (compression.starts(StandardCharsets.ISO_8859_1.decode(magic))) {
      if (consumed() - lastPoint >= pointSpacing) {
        addPoint(offset, new byte[0]);
      }
      decoder.restart();
      betweenMembers = false;
      return true;
    }
    if (input.remaining() > (compression == Compression.GZIP ? MAX_TRAILER : 0)) {
      throw Failure.corrupt("something else follows the " + compression.label() + " data");
    }
    return false;
  }

  private void refill() throws IOException {
    if (input.remaining() < LOOK_AHEAD && !inputEnded) {
      inner.fill(input.compact());
      inputEnded = input.hasRemaining();
      input.flip();
    }
  }

  /** The checksum comes last. */
  @Override
  public void finish() throws IOException {
    drain();
    super.finish();
  }

  @Override
  public void close() throws IOException {
    WindowBudget.release(decoder);
    try (var _ = decoder) {
      super.close();
    }
  }
}
