package io.decant.worker.format;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Cursor;
import io.decant.worker.io.Lanes;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Disk;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Gathers an image's pieces into batches, which other threads decompress and write. */
final class Batches implements AutoCloseable {
  private static final int BATCH_BYTES = Memory.MIB;

  /** Keeps the threads evenly loaded when clusters compress very well. */
  private static final int BATCH_OUTPUT_BYTES = 4 * Memory.MIB;

  private final Layout layout;
  private final Disk disk;
  private final long base;
  private final Lanes lanes;
  private final Queue<Decoding> idle = new ConcurrentLinkedQueue<>();
  private List<Loaded> batch = new ArrayList<>();
  private ByteBuffer buffer;
  private long outputBytes;

  private record Loaded(Piece piece, ByteBuffer bytes) {}

  private record Decoding(ClusterDecoder decoder, ByteBuffer output) {}

  Batches(Layout layout, Disk disk, long base) {
    this.base = base;
    this.layout = layout;
    this.disk = disk;
    this.lanes = new Lanes(Math.max(BATCH_BYTES, 2 * layout.clusterBytes()));
    this.buffer = lanes.buffer();
  }

  Lanes lanes() {
    return lanes;
  }

  boolean hasRoomFor(Piece piece) {
    return batch.isEmpty()
        || (outputBytes < BATCH_OUTPUT_BYTES && startOf(piece) + piece.length() <= BATCH_BYTES);
  }

  /** Plain data starts on a page, so that it can be written from where it lies. */
  private int startOf(Piece piece) {
    return (int) Memory.alignUp(buffer.position(), piece.kind() == Kind.DATA ? Memory.PAGE : 1);
  }

  void add(Piece piece, Cursor file) throws IOException {
    int start = startOf(piece);
    ByteBuffer bytes = buffer.slice(start, piece.length());
    file.read(piece.host(), bytes);
    // The last compressed cluster may stop short of the sector that its length is rounded up to.
    if (bytes.remaining() >= (piece.kind() == Kind.DATA ? 1 : 512)) {
      throw ByteSource.truncated(layout.name() + " image");
    }
    buffer.position(start + piece.length());
    batch.add(new Loaded(piece, bytes.flip()));
    outputBytes += decodedBytes(piece);
  }

  int decodedBytes(Piece piece) {
    return piece.kind() == Kind.DATA ? piece.length() : layout.clusterBytes();
  }

  void submit() throws IOException {
    List<Loaded> full = batch;
    lanes.submit(_ -> write(full));
    batch = new ArrayList<>();
    buffer = lanes.buffer();
    outputBytes = 0;
  }

  private void write(List<Loaded> pieces) throws IOException {
    var compressed = new ArrayList<Loaded>();
    for (Loaded loaded : pieces) {
      if (loaded.piece().kind() == Kind.DATA) {
        disk.write(base + loaded.piece().guest(), loaded.bytes());
      } else {
        compressed.add(loaded);
      }
    }
    if (compressed.isEmpty()) {
      return;
    }
    Decoding decoding = idle.poll();
    if (decoding == null) {
      ByteBuffer output = Memory.allocate(Math.max(Memory.MIB, layout.clusterBytes()));
      decoding = new Decoding(layout.decoder(), output);
    }
    try {
      decompress(compressed, decoding.decoder(), decoding.output().clear());
    } finally {
      idle.add(decoding);
    }
  }

  /** Neighbours on the disk go out in one write. */
  private void decompress(List<Loaded> clusters, ClusterDecoder decoder, ByteBuffer output)
      throws IOException {
    long start = 0;
    for (Loaded cluster : clusters) {
      long guest = cluster.piece().guest();
      if (guest != start + output.position() || !output.hasRemaining()) {
        flush(start, output);
        start = guest;
      }
      int decoded =
          decoder.decode(cluster.bytes(), output.slice(output.position(), layout.clusterBytes()));
      // A VMDK's last grain stops where the disk does.
      if (decoded < Math.min(layout.clusterBytes(), layout.virtualSize() - guest)) {
        throw Failure.corrupt(
            "the %s image's data for byte %d does not decompress".formatted(layout.name(), guest));
      }
      Memory.skip(output, layout.clusterBytes());
    }
    flush(start, output);
  }

  private void flush(long start, ByteBuffer output) throws IOException {
    int length = (int) Math.min(output.position(), layout.virtualSize() - start);
    disk.write(base + start, output.slice(0, length));
    output.clear();
  }

  @Override
  public void close() {
    lanes.close();
    idle.forEach(decoding -> decoding.decoder().close());
  }
}
