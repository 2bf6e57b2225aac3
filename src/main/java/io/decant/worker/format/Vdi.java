package io.decant.worker.format;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A VirtualBox image: one table of block numbers. */
record Vdi(long virtualSize, long tableOffset, long dataOffset) implements Layout {
  static final String MAGIC = "\u007f\u0010\u00da\u00be";
  static final int MAGIC_OFFSET = 64;

  private static final int VERSION_1_1 = 0x10001;
  private static final int BLOCK = Memory.MIB;

  /** This and the number above it mark a block that reads as zero. */
  private static final long DISCARDED = 0xffff_fffeL;

  static Vdi parse(Mapped.Headers file) throws IOException {
    ByteBuffer header = file.read(0, 512, ByteOrder.LITTLE_ENDIAN);
    if (header.getInt(68) != VERSION_1_1) {
      throw Failure.unsupported("VDI version 0x%x is not supported".formatted(header.getInt(68)));
    }
    if (!Memory.isZero(header.slice(424, 32))) {
      throw Failure.unsupported(
          "the VDI image is a snapshot that needs its parent; flatten it first");
    }
    if (header.getInt(360) != 512 || header.getInt(376) != BLOCK || header.getInt(380) != 0) {
      throw Failure.unsupported("the VDI image has an unusual sector or block size");
    }
    long size = header.getLong(368);
    long table = Integer.toUnsignedLong(header.getInt(340));
    long data = Integer.toUnsignedLong(header.getInt(344));
    if (size < 0
        || size > Integer.toUnsignedLong(header.getInt(384)) * BLOCK
        || (table | data) % 512 != 0) {
      throw Failure.corrupt("the VDI image's block table is misplaced or too short");
    }
    return new Vdi(Memory.alignUp(size, 512), table, data);
  }

  @Override
  public String name() {
    return "VDI";
  }

  @Override
  public void start(ReadingOrder order) throws Failure {
    order.addTopTable(Kind.TABLE, tableOffset, Math.ceilDiv(virtualSize, BLOCK), Integer.BYTES);
  }

  @Override
  public void expand(Piece table, ByteBuffer entries, ReadingOrder order) throws Failure {
    entries.order(ByteOrder.LITTLE_ENDIAN);
    for (long index = table.guest(); entries.hasRemaining(); index++) {
      long block = Integer.toUnsignedLong(entries.getInt());
      if (block < DISCARDED) {
        order.addData(dataOffset + block * BLOCK, BLOCK, index * BLOCK);
      }
    }
  }
}
