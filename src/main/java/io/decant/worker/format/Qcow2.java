package io.decant.worker.format;

import io.decant.worker.io.Cursor;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.Source;
import io.decant.worker.io.Spool;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A qcow2 image, decoded as it arrives. This is written by hand because qemu-img needs the whole
 * file first, or a request for each cluster, and decompresses on one thread.
 */
final class Qcow2 implements Format {
  private final Source file;
  private final Spool.Scratch scratch;
  private final Qcow2Header header;

  Qcow2(Peeked file, Spool.Scratch scratch) throws Failure {
    this.file = file;
    this.scratch = scratch;
    this.header = Qcow2Header.parse(file.head());
  }

  @Override
  public String name() {
    return "qcow2";
  }

  @Override
  public long virtualSize() {
    return header.virtualSize();
  }

  @Override
  public String version() {
    return file.version();
  }

  @Override
  public long write(Disk disk, Checkpoints checkpoints) throws IOException {
    disk.reserve(header.virtualSize());
    // QEMU packs compressed data into the cluster before the table that maps it.
    int lookBack = Math.max(Memory.MIB, 4 * header.clusterBytes());
    var plan = new Qcow2Plan(header, lookBack);
    ByteBuffer table = Memory.allocate(Math.max(64 << 10, header.clusterBytes()));
    try (var cursor = new Cursor(file, lookBack, scratch);
        var batches = new Qcow2Batches(header, disk)) {
      readL1(cursor, plan, table);
      long pieces = 0;
      for (Piece piece = plan.next(); piece != null; piece = plan.next()) {
        if (piece.kind() == Piece.Kind.TABLE) {
          plan.addL2(piece, readTable(cursor, piece.host(), piece.length(), table));
          if (!plan.hasUnreadTables()) {
            cursor.stopSpooling();
          }
          continue;
        }
        boolean isNew = pieces >= checkpoints.resumed().position();
        if (!batches.hasRoomFor(piece)) {
          batches.submit();
          if (isNew) {
            checkpoints.reached(pieces, batches.lanes());
          }
        }
        if (isNew || endOnDisk(piece) > disk.volatileFrom()) {
          batches.add(piece, cursor);
        }
        pieces++;
      }
      batches.submit();
      batches.lanes().await();
    }
    return header.virtualSize();
  }

  private long endOnDisk(Piece piece) {
    return piece.guest()
        + (piece.kind() == Piece.Kind.DATA ? piece.length() : header.clusterBytes());
  }

  private void readL1(Cursor cursor, Qcow2Plan plan, ByteBuffer table) throws IOException {
    int step = table.capacity() / Long.BYTES;
    for (int first = 0; first < header.l1Entries(); first += step) {
      long offset = header.l1Offset() + (long) first * Long.BYTES;
      int length = Math.min(step, header.l1Entries() - first) * Long.BYTES;
      plan.addL1(readTable(cursor, offset, length, table), first);
    }
  }

  private static ByteBuffer readTable(Cursor cursor, long offset, int length, ByteBuffer table)
      throws IOException {
    cursor.read(offset, table.clear().limit(length));
    if (table.hasRemaining()) {
      throw Source.truncated("qcow2 image");
    }
    return table.flip();
  }
}
