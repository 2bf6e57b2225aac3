package io.decant.worker.format;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The order in which to read an image: in sweeps from start to end, like a lift. Each table that is
 * read adds its data to this sweep or, if that lies behind, to the next. An image from qemu-img
 * takes one sweep, and so one request.
 *
 * <p>The order depends on the file alone, so a count of pieces says how far an import has got.
 */
final class ReadingOrder {
  /** A long table is read in parts of this size. */
  static final int TABLE_PART = 64 << 10;

  /** With this much data waiting, further tables are left for the next sweep. */
  private static final int BACKLOG = 100_000;

  private static final int MAX_PIECES = 1_000_000;
  private static final int MAX_RUN = 1 << 30;
  private static final long MAX_OFFSET = 1L << 56;

  private final long virtualSize;
  private final int lookBack;
  private PriorityQueue<Piece> thisSweep = new PriorityQueue<>();
  private PriorityQueue<Piece> nextSweep = new PriorityQueue<>();
  private long reached;
  private int tables;
  private @Nullable Piece run;

  /** A piece at most {@code lookBack} bytes behind still belongs to this sweep. */
  ReadingOrder(long virtualSize, int lookBack) {
    this.virtualSize = virtualSize;
    this.lookBack = lookBack;
  }

  /** Adds a format's top table. */
  void addTopTable(Kind kind, long host, long entries, int entryBytes) throws Failure {
    if (entries > Layout.MAX_TABLE_BYTES / entryBytes) {
      throw Failure.overLimit("the image's block table is larger than 32 MiB");
    }
    int step = TABLE_PART / entryBytes;
    for (long first = 0; first < entries; first += step) {
      add(
          new Piece(
              kind,
              host + first * entryBytes,
              (int) Math.min(step, entries - first) * entryBytes,
              first));
    }
  }

  /** Adds plain data, as far as the disk goes. Neighbours become one piece. */
  void addData(long host, int bytes, long guest) throws Failure {
    int length = (int) Math.min(bytes, Math.max(0, virtualSize - guest));
    if (length == 0) {
      return;
    }
    if (run != null
        && run.host() + run.length() == host
        && run.guest() + run.length() == guest
        && length <= MAX_RUN - run.length()) {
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

  void add(Piece piece) throws Failure {
    if (piece.host() < 0 || piece.host() > MAX_OFFSET) {
      throw Failure.corrupt("a table in the image points far outside the file");
    }
    if (thisSweep.size() + nextSweep.size() >= MAX_PIECES) {
      throw Failure.overLimit(
          "the image has more than " + MAX_PIECES + " tables and fragments pending at once");
    }
    tables += piece.isTable() ? 1 : 0;
    (piece.host() >= reached - lookBack ? thisSweep : nextSweep).add(piece);
  }

  /** Whether an unread table might still point at bytes that are being passed over. */
  boolean hasUnreadTables() {
    return tables > 0;
  }

  /** Whether nothing that is known to be wanted lies behind. */
  boolean isLastSweep() {
    return nextSweep.isEmpty();
  }

  /** Null at the end. Plain data comes at most 1 MiB at a time. */
  @Nullable Piece next() throws Failure {
    endRun();
    while (!thisSweep.isEmpty() || !nextSweep.isEmpty()) {
      if (thisSweep.isEmpty()) {
        thisSweep = nextSweep;
        nextSweep = new PriorityQueue<>();
        reached = 0;
      }
      Piece piece = thisSweep.remove();
      if (piece.isTable() && thisSweep.size() + nextSweep.size() + 1 - tables > BACKLOG) {
        nextSweep.add(piece);
      } else {
        return take(piece);
      }
    }
    return null;
  }

  private Piece take(Piece piece) {
    Piece taken = piece;
    if (piece.kind() == Kind.DATA && piece.length() > Memory.MIB) {
      taken = new Piece(Kind.DATA, piece.host(), Memory.MIB, piece.guest());
      thisSweep.add(
          new Piece(
              Kind.DATA,
              piece.host() + Memory.MIB,
              piece.length() - Memory.MIB,
              piece.guest() + Memory.MIB));
    }
    tables -= piece.isTable() ? 1 : 0;
    reached = Math.max(reached, taken.host() + taken.length());
    return taken;
  }
}
