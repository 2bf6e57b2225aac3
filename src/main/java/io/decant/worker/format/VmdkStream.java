package io.decant.worker.format;

import static io.decant.worker.format.VmdkHeader.SECTOR;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A stream-optimized VMDK whose tables follow its data, as in an OVA. It is read by the markers in
 * front of its grains, and the tables, which QEMU would go by, must turn out to agree with them.
 */
final class VmdkStream implements Layout {
  private static final int END = 0;
  private static final int GRAIN_TABLE = 1;
  private static final int FOOTER = 3;

  private final VmdkHeader header;

  /** A sum over the grains seen, less the same over the tables' entries. */
  private long balance;

  private boolean sawFooter;

  VmdkStream(VmdkHeader header) {
    this.header = header;
  }

  @Override
  public String name() {
    return "VMDK";
  }

  @Override
  public long virtualSize() {
    return header.virtualSize();
  }

  @Override
  public int clusterBytes() {
    return header.grainBytes();
  }

  @Override
  public void start(ReadingOrder order) throws Failure {
    addMarker(header.firstGrain(), order);
  }

  private static void addMarker(long host, ReadingOrder order) throws Failure {
    order.add(new Piece(Kind.MARKER, host, 16, Long.MAX_VALUE));
  }

  @Override
  public void expand(Piece piece, ByteBuffer bytes, ReadingOrder order) throws Failure {
    bytes.order(ByteOrder.LITTLE_ENDIAN);
    if (piece.kind() == Kind.TABLE) {
      for (int slot = 0; bytes.hasRemaining(); slot++) {
        long sector = Integer.toUnsignedLong(bytes.getInt());
        balance -= sector > 1 ? fingerprint(sector, slot) : 0;
      }
    } else if (bytes.getInt(8) != 0) {
      addGrain(piece.host(), bytes, order);
    } else {
      passMetadata(piece.host(), bytes.getLong(0), bytes.getInt(12), order);
    }
  }

  private void addGrain(long host, ByteBuffer marker, ReadingOrder order) throws Failure {
    long sector = marker.getLong(0);
    if (sector < 0 || sector >= virtualSize() / SECTOR || sector * SECTOR % clusterBytes() != 0) {
      throw Failure.corrupt("the VMDK's grain at byte " + host + " is misplaced on the disk");
    }
    Piece grain = header.grain(host, marker, sector * SECTOR);
    balance += fingerprint(host / SECTOR, grain.guest() / clusterBytes() % header.tableEntries());
    order.add(grain);
    addMarker(grain.host() + grain.length(), order);
  }

  private void passMetadata(long host, long sectors, int type, ReadingOrder order) throws Failure {
    if (type == END && sawFooter) {
      if (balance != 0) {
        throw Failure.corrupt("the VMDK's tables do not agree with its grains");
      }
      return;
    }
    if (sectors < 0 || sectors > MAX_TABLE_BYTES / SECTOR || type < END || type > FOOTER) {
      throw Failure.corrupt("the VMDK has an invalid marker at byte " + host);
    }
    if (type == GRAIN_TABLE) {
      order.add(new Piece(Kind.TABLE, host + SECTOR, header.tableEntries() * Integer.BYTES, 0));
    }
    sawFooter = type == FOOTER;
    addMarker(host + (1 + sectors) * SECTOR, order);
  }

  private static long fingerprint(long sector, long slot) {
    long mixed = (sector * 512 + slot) * 0x9e37_79b9_7f4a_7c15L;
    return mixed ^ mixed >>> 29;
  }
}
