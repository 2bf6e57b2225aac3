package io.decant.worker.format;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A sparse VMDK, compressed or not, whose header says where its two levels of tables are. */
record Vmdk(VmdkHeader header) implements VmdkLayout {
  @Override
  public void start(ReadingOrder order) throws Failure {
    order.addTopTable(Kind.DIRECTORY, header.directory(), header.directoryEntries(), Integer.BYTES);
  }

  @Override
  public void expand(Piece table, ByteBuffer entries, ReadingOrder order) throws Failure {
    entries.order(ByteOrder.LITTLE_ENDIAN);
    if (table.kind() == Kind.MARKER) {
      order.add(header.grain(table.host(), entries, table.guest()));
      return;
    }
    for (long index = table.guest(); entries.hasRemaining(); index++) {
      long host = Integer.toUnsignedLong(entries.getInt()) * VmdkHeader.SECTOR;
      if (host == 0 || (host == VmdkHeader.SECTOR && header.zeroGrains())) {
        continue;
      }
      if (table.kind() == Kind.DIRECTORY) {
        long first = index * header.tableEntries();
        int used = (int) Math.min(header.tableEntries(), header.grains() - first);
        order.add(new Piece(Kind.TABLE, host, used * Integer.BYTES, first));
      } else if (header.compressed()) {
        order.add(new Piece(Kind.MARKER, host, VmdkHeader.MARKER_BYTES, index * clusterBytes()));
      } else {
        order.addData(host, clusterBytes(), index * clusterBytes());
      }
    }
  }
}
