package io.decant.worker.format;

import static io.decant.worker.format.VmdkHeader.SECTOR;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;

/**
 * A stream-optimized VMDK whose tables follow its data, as in an OVA. It is read by the markers in
 * front of its grains, and the tables, which QEMU would go by, must turn out to agree with them.
 */
final class VmdkStream implements VmdkLayout {
  private static final int END = 0;
  private static final int GRAIN_TABLE = 1;
  private static final int DIRECTORY = 2;
  private static final int FOOTER = 3;

  private final VmdkHeader header;

  /**
   * By the sector of each table: what it adds to the balance, given the number of its first grain.
   */
  private final Map<Long, Sum> tables = new HashMap<>();

  /** A sum over the places of the grains seen, less the same as the tables give them. */
  private long balance;

  private long directory;
  private boolean sawFooter;

  private record Sum(long constant, long perGrain) {}

  VmdkStream(VmdkHeader header) {
    this.header = header;
  }

  @Override
  public VmdkHeader header() {
    return header;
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
      tables.put(piece.host() / SECTOR, sum(bytes));
    } else if (piece.kind() == Kind.DIRECTORY) {
      settle(piece.guest(), bytes);
    } else if (piece.length() == SECTOR) {
      checkFooter(bytes);
    } else if (bytes.getInt(8) != 0) {
      addGrain(piece.host(), bytes, order);
    } else {
      passMetadata(piece.host(), bytes.getLong(0), bytes.getInt(12), order);
    }
  }

  private static Sum sum(ByteBuffer table) {
    long constant = 0;
    long perGrain = 0;
    for (long slot = 0; table.hasRemaining(); slot++) {
      long sector = Integer.toUnsignedLong(table.getInt());
      long weight = sector > 1 ? weight(sector) : 0;
      constant += weight * (slot + 1);
      perGrain += weight;
    }
    return new Sum(constant, perGrain);
  }

  private void settle(long first, ByteBuffer entries) throws Failure {
    for (long index = first; entries.hasRemaining(); index++) {
      long sector = Integer.toUnsignedLong(entries.getInt());
      Sum table = sector == 0 ? new Sum(0, 0) : tables.get(sector);
      if (table == null) {
        throw disagreement();
      }
      balance -= table.constant() + table.perGrain() * index * header.tableEntries();
    }
  }

  /** The footer is the header again, now with the directory's offset. */
  private void checkFooter(ByteBuffer footer) throws Failure {
    if (balance != 0
        || footer.getLong(12) * SECTOR != virtualSize()
        || footer.getLong(20) * SECTOR != clusterBytes()
        || footer.getInt(44) != header.tableEntries()
        || footer.getLong(56) * SECTOR != directory
        || footer.getShort(77) != 1) {
      throw disagreement();
    }
    sawFooter = true;
  }

  private static Failure disagreement() {
    return Failure.corrupt("the VMDK's tables do not agree with its grains");
  }

  private void addGrain(long host, ByteBuffer marker, ReadingOrder order) throws Failure {
    long sector = marker.getLong(0);
    if (sawFooter
        || sector < 0
        || sector >= virtualSize() / SECTOR
        || sector * SECTOR % clusterBytes() != 0) {
      throw Failure.corrupt("the VMDK's grain at byte " + host + " is misplaced on the disk");
    }
    Piece grain = header.grain(host, marker, sector * SECTOR);
    balance += weight(host / SECTOR) * (grain.guest() / clusterBytes() + 1);
    order.add(grain);
    addMarker(grain.host() + grain.length(), order);
  }

  private void passMetadata(long host, long sectors, int type, ReadingOrder order) throws Failure {
    if (type == END && sawFooter) {
      return;
    }
    if (sawFooter
        || sectors < 0
        || sectors > MAX_TABLE_BYTES / SECTOR
        || type < END
        || type > FOOTER) {
      throw Failure.corrupt("the VMDK has an invalid marker at byte " + host);
    }
    if (type == GRAIN_TABLE) {
      order.add(new Piece(Kind.TABLE, host + SECTOR, header.tableEntries() * Integer.BYTES, 0));
    } else if (type == DIRECTORY) {
      directory = host + SECTOR;
      order.addTopTable(Kind.DIRECTORY, directory, header.directoryEntries(), Integer.BYTES);
    } else if (type == FOOTER) {
      order.add(new Piece(Kind.MARKER, host + SECTOR, SECTOR, 0));
    }
    addMarker(host + (1 + sectors) * SECTOR, order);
  }

  private static long weight(long sector) {
    long mixed = sector * 0x9e37_79b9_7f4a_7c15L;
    return mixed ^ mixed >>> 29;
  }
}
