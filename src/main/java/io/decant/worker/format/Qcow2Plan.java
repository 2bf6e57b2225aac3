package io.decant.worker.format;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The order in which to read a qcow2 file: in sweeps from start to end, like a lift. Each table
 * that is read adds its data to this sweep or, if that lies behind, to the next. An image from
 * qemu-img takes one sweep, and so one request.
 *
 * <p>The order depends on the file alone, so a count of pieces says how far an import has got.
 */
final class Qcow2Plan {
  private static final long OFFSET = 0x00ff_ffff_ffff_fe00L;
  private static final long IS_COMPRESSED = 1L << 62;
  private static final long IS_ZERO = 1;
  private static final int SUBCLUSTERS = 32;

  /** With this much data waiting, further tables are left for the next sweep. */
  private static final int BACKLOG = 100_000;

  private static final int MAX_PIECES = 1_000_000;

  private final Qcow2Header header;
  private final int lookBack;
  private PriorityQueue<Piece> thisSweep = new PriorityQueue<>();
  private PriorityQueue<Piece> nextSweep = new PriorityQueue<>();
  private long reached;
  private int tables;
  private @Nullable Piece run;

  /** A piece at most {@code lookBack} bytes behind still belongs to this sweep. */
  Qcow2Plan(Qcow2Header header, int lookBack) {
    this.header = header;
    this.lookBack = lookBack;
  }

  /** Adds a part of the first-level table that starts at entry {@code first}. */
  void addL1(ByteBuffer entries, int first) throws Failure {
    for (long index = first; entries.hasRemaining(); index++) {
      long host = aligned(entries.getLong() & OFFSET);
      if (host != 0) {
        long guest = index * header.bytesPerTable();
        long mapped = Math.min(header.bytesPerTable(), header.virtualSize() - guest);
        int used = (int) Math.ceilDiv(mapped, header.clusterBytes());
        tables++;
        add(new Piece(Kind.TABLE, host, used * header.l2EntryBytes(), guest));
      }
    }
    reached = header.l1Offset() + (long) header.l1Entries() * Long.BYTES;
  }

  void addL2(Piece table, ByteBuffer entries) throws Failure {
    tables--;
    for (long guest = table.guest(); entries.hasRemaining(); guest += header.clusterBytes()) {
      long entry = entries.getLong();
      long bitmap = header.extendedL2() ? entries.getLong() : 0;
      if ((entry & IS_COMPRESSED) != 0) {
        addCompressed(entry, guest);
      } else if (header.extendedL2()) {
        addSubclusters(aligned(entry & OFFSET), bitmap, guest);
      } else if ((entry & IS_ZERO) != 0) {
        if (header.version() == 2) {
          throw Failure.corrupt("a version 2 qcow2 image has a zero cluster at byte " + guest);
        }
      } else if ((entry & OFFSET) != 0) {
        addData(aligned(entry & OFFSET), header.clusterBytes(), guest);
      }
    }
    endRun();
  }

  private void addCompressed(long entry, long guest) throws Failure {
    int sizeBits = header.clusterBits() - 8;
    int offsetBits = 62 - sizeBits;
    long host = entry & ((1L << offsetBits) - 1);
    int sectors = (int) ((entry >>> offsetBits) & ((1 << sizeBits) - 1)) + 1;
    add(new Piece(Kind.COMPRESSED, host, sectors * 512 - (int) (host % 512), guest));
  }

  private void addSubclusters(long host, long bitmap, long guest) throws Failure {
    int allocated = (int) bitmap;
    if ((allocated & (int) (bitmap >>> SUBCLUSTERS)) != 0 || (host == 0 && allocated != 0)) {
      throw Failure.corrupt("the qcow2 image has an invalid subcluster map at byte " + guest);
    }
    int bytes = header.clusterBytes() / SUBCLUSTERS;
    for (int i = 0; i < SUBCLUSTERS; i++) {
      if ((allocated >>> i & 1) != 0) {
        addData(host + (long) i * bytes, bytes, guest + (long) i * bytes);
      }
    }
  }

  private void addData(long host, int bytes, long guest) throws Failure {
    int length = (int) Math.min(bytes, header.virtualSize() - guest);
    if (length <= 0) {
      return;
    }
    if (run != null
        && run.host() + run.length() == host
        && run.guest() + run.length() == guest
        && run.length() + length <= Memory.MIB) {
      run = new Piece(Kind.DATA, run.host(), run.length() + length, run.guest());
    } else {
      endRun();
      run = new Piece(Kind.DATA, host, length, guest);
    }
  }

  private void endRun() throws Failure {
    if (run != null) {
      add(run);
      run = null;
    }
  }

  private long aligned(long host) throws Failure {
    if (host % header.clusterBytes() != 0) {
      throw Failure.corrupt("a qcow2 table points into the middle of a cluster, at byte " + host);
    }
    return host;
  }

  private void add(Piece piece) throws Failure {
    if (thisSweep.size() + nextSweep.size() >= MAX_PIECES) {
      throw Failure.overLimit(
          "the qcow2 image has more than " + MAX_PIECES + " tables and fragments pending at once");
    }
    (piece.host() >= reached - lookBack ? thisSweep : nextSweep).add(piece);
  }

  /** Whether an unread table might still point at bytes that are being passed over. */
  boolean hasUnreadTables() {
    return tables > 0;
  }

  /** Null at the end. The caller must give each table's entries to {@link #addL2}. */
  @Nullable Piece next() {
    while (!thisSweep.isEmpty() || !nextSweep.isEmpty()) {
      if (thisSweep.isEmpty()) {
        thisSweep = nextSweep;
        nextSweep = new PriorityQueue<>();
        reached = 0;
      }
      Piece piece = thisSweep.remove();
      if (piece.kind() == Kind.TABLE && thisSweep.size() + nextSweep.size() - tables > BACKLOG) {
        nextSweep.add(piece);
      } else {
        reached = Math.max(reached, piece.host() + piece.length());
        return piece;
      }
    }
    return null;
  }
}
