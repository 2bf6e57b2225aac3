package io.decant.worker.format;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** The two levels of tables in a qcow2 image. */
record Qcow2(Qcow2Header header) implements Layout {
  private static final long OFFSET = 0x00ff_ffff_ffff_fe00L;
  private static final long IS_COMPRESSED = 1L << 62;
  private static final long IS_ZERO = 1;
  private static final int SUBCLUSTERS = 32;

  @Override
  public String name() {
    return "qcow2";
  }

  @Override
  public long virtualSize() {
    return header.virtualSize();
  }

  @Override
  public int clusterBytes() {
    return header.clusterBytes();
  }

  @Override
  public ClusterDecoder decoder() throws Failure {
    return header.zstd() ? new ClusterDecoder.Zstd() : new ClusterDecoder.Deflate(false);
  }

  @Override
  public void start(ReadingOrder order) throws Failure {
    order.addTopTable(Kind.DIRECTORY, header.l1Offset(), header.l1Entries(), Long.BYTES);
  }

  @Override
  public void expand(Piece table, ByteBuffer entries, ReadingOrder order) throws Failure {
    for (long index = table.guest(); entries.hasRemaining(); index++) {
      if (table.kind() == Kind.DIRECTORY) {
        addTable(aligned(entries.getLong() & OFFSET), index * header.bytesPerTable(), order);
      } else {
        addCluster(entries, index * clusterBytes(), order);
      }
    }
  }

  private void addTable(long host, long guest, ReadingOrder order) throws Failure {
    if (host != 0) {
      long mapped = Math.min(header.bytesPerTable(), virtualSize() - guest);
      int used = (int) Math.ceilDiv(mapped, clusterBytes());
      order.add(new Piece(Kind.TABLE, host, used * header.l2EntryBytes(), guest / clusterBytes()));
    }
  }

  private void addCluster(ByteBuffer entries, long guest, ReadingOrder order) throws Failure {
    long entry = entries.getLong();
    long bitmap = header.extendedL2() ? entries.getLong() : 0;
    if ((entry & IS_COMPRESSED) != 0) {
      order.add(compressed(entry, guest));
    } else if (header.extendedL2()) {
      addSubclusters(aligned(entry & OFFSET), bitmap, guest, order);
    } else if ((entry & IS_ZERO) != 0) {
      if (header.version() == 2) {
        throw Failure.corrupt("a version 2 qcow2 image has a zero cluster at byte " + guest);
      }
    } else if ((entry & OFFSET) != 0) {
      order.addData(aligned(entry & OFFSET), clusterBytes(), guest);
    }
  }

  private Piece compressed(long entry, long guest) {
    int sizeBits = header.clusterBits() - 8;
    int offsetBits = 62 - sizeBits;
    long host = entry & ((1L << offsetBits) - 1);
    int sectors = (int) ((entry >>> offsetBits) & ((1 << sizeBits) - 1)) + 1;
    return new Piece(Kind.COMPRESSED, host, sectors * 512 - (int) (host % 512), guest);
  }

  private void addSubclusters(long host, long bitmap, long guest, ReadingOrder order)
      throws Failure {
    int allocated = (int) bitmap;
    if ((allocated & (int) (bitmap >>> SUBCLUSTERS)) != 0 || (host == 0 && allocated != 0)) {
      throw Failure.corrupt("the qcow2 image has an invalid subcluster map at byte " + guest);
    }
    int bytes = clusterBytes() / SUBCLUSTERS;
    for (int i = 0; i < SUBCLUSTERS; i++) {
      if ((allocated >>> i & 1) != 0) {
        order.addData(host + (long) i * bytes, bytes, guest + (long) i * bytes);
      }
    }
  }

  private long aligned(long host) throws Failure {
    if (host % clusterBytes() != 0) {
      throw Failure.corrupt("a qcow2 table points into the middle of a cluster, at byte " + host);
    }
    return host;
  }
}
