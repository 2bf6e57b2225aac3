package io.decant.worker.format;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Cursor;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Spool;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * An image whose tables map a disk, decoded as it arrives. The formats are read by hand because
 * qemu-img cannot read a stream, cannot resume, and opens the files that an image names.
 */
final class Mapped implements Format {
  /** QEMU packs compressed data into the cluster before the table that maps it. */
  private static final int LOOK_BACK = 2 * Memory.MIB;

  private final ByteSource file;
  private final Cursor cursor;
  private final Journal journal;
  private final int lookBack;
  private final Layout layout;

  /** Reads and checks a format's headers. */
  interface Parser {
    Layout parse(Headers file) throws IOException;
  }

  /** The file while its headers are being read. */
  record Headers(String format, Cursor cursor, Journal journal) {
    ByteBuffer read(long offset, int length, ByteOrder order) throws IOException {
      if (offset < 0 || offset > 1L << 56) {
        throw Failure.corrupt("a header of the " + format + " image points far outside the file");
      }
      return read(offset, Memory.allocate(length)).order(order);
    }

    private ByteBuffer read(long offset, ByteBuffer into) throws IOException {
      journal.fill(into, buffer -> cursor.read(offset, buffer));
      if (into.hasRemaining()) {
        throw ByteSource.truncated(format + " image");
      }
      return into.flip();
    }
  }

  Mapped(
      String name,
      Parser parser,
      int clusterBytes,
      ByteSource file,
      Spool.Scratch scratch,
      Journal journal)
      throws IOException {
    this.file = file;
    this.journal = journal;
    this.lookBack = Math.max(LOOK_BACK, 4 * clusterBytes);
    this.cursor = new Cursor(file, lookBack, scratch);
    try {
      this.layout = parser.parse(new Headers(name, cursor, journal));
    } catch (IOException | RuntimeException e) {
      cursor.close();
      throw e;
    }
  }

  @Override
  public String name() {
    return layout.name();
  }

  @Override
  public long virtualSize() {
    return layout.virtualSize();
  }

  @Override
  public String version() {
    return file.version();
  }

  @Override
  public long write(Disk disk, Checkpoints checkpoints) throws IOException {
    if (journal.isResumed()) {
      cursor.reset();
    }
    return write(disk, 0, checkpoints);
  }

  /** Writes this image's disk as the part of a larger one that starts at {@code base}. */
  long write(Disk disk, long base, Checkpoints checkpoints) throws IOException {
    disk.reserve(base + virtualSize());
    var tables = new Headers(name(), cursor, journal);
    var order = new ReadingOrder(virtualSize(), lookBack);
    layout.start(order);
    ByteBuffer table = Memory.allocate(Math.max(ReadingOrder.TABLE_PART, layout.clusterBytes()));
    try (cursor;
        var batches = new Batches(layout, disk, base)) {
      long pieces = 0;
      for (Piece piece = order.next(); piece != null; piece = order.next()) {
        if (!piece.isContent()) {
          layout.expand(piece, tables.read(piece.host(), table.slice(0, piece.length())), order);
          if (!order.hasUnreadTables()) {
            cursor.stopSpooling();
          }
          continue;
        }
        boolean isNew = pieces >= checkpoints.resumed().position();
        if (!batches.hasRoomFor(piece)) {
          batches.submit();
          if (isNew) {
            boolean allAhead = order.isLastSweep() && piece.host() >= cursor.remembersFrom();
            checkpoints.reached(pieces, allAhead ? cursor.remembersFrom() : -1, batches.lanes());
          }
        }
        if (isNew || piece.guest() + batches.decodedBytes(piece) > disk.volatileFrom()) {
          batches.add(piece, cursor);
        }
        pieces++;
      }
      batches.submit();
      batches.lanes().await();
    }
    return virtualSize();
  }

  @Override
  public void close() throws IOException {
    cursor.close();
  }
}
