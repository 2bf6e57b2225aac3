package io.decant.worker.format;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;

/** A dynamic VHD: one table of blocks, each of which follows a bitmap that QEMU ignores too. */
record Vhd(long virtualSize, long tableOffset, int blockBytes) implements Layout {
  static final String MAGIC = "conectix";

  private static final int DYNAMIC = 3;
  private static final int DIFFERENCING = 4;
  private static final int CHECKSUM = 64;
  private static final long LARGEST_GEOMETRY = 65535L * 16 * 255 * 512;

  static Vhd parse(Mapped.Headers file) throws IOException {
    ByteBuffer footer = file.read(0, 512, ByteOrder.BIG_ENDIAN);
    if (footer.getInt(60) == DIFFERENCING) {
      throw Failure.unsupported(
          "the VHD is a differencing disk that needs its parent; merge it first");
    }
    if (footer.getInt(60) != DYNAMIC || !hasChecksum(footer)) {
      throw Failure.corrupt("the VHD's header is damaged");
    }
    ByteBuffer header = file.read(footer.getLong(16), 1024, ByteOrder.BIG_ENDIAN);
    int block = header.getInt(32);
    if (!Formats.text(header, 0, 8).equals("cxsparse")
        || Integer.bitCount(block) != 1
        || block < 4096
        || block > 256 * Memory.MIB) {
      throw Failure.corrupt("the VHD's dynamic header is damaged");
    }
    long size = Memory.alignDown(sizeOf(footer), 512);
    if (size < 0 || size > Integer.toUnsignedLong(header.getInt(28)) * block) {
      throw Failure.corrupt("the VHD's block table is too short");
    }
    return new Vhd(size, header.getLong(16), block);
  }

  private static boolean hasChecksum(ByteBuffer footer) {
    int sum = 0;
    for (int i = 0; i < footer.limit(); i++) {
      sum += i / Integer.BYTES == CHECKSUM / Integer.BYTES ? 0 : Byte.toUnsignedInt(footer.get(i));
    }
    return ~sum == footer.getInt(CHECKSUM);
  }

  /** Virtual PC and QEMU go by the geometry in the images that they make; others by the size. */
  private static long sizeOf(ByteBuffer footer) {
    long geometry =
        512L
            * Short.toUnsignedInt(footer.getShort(56))
            * Byte.toUnsignedInt(footer.get(58))
            * Byte.toUnsignedInt(footer.get(59));
    boolean byGeometry = Set.of("vpc ", "qemu").contains(Formats.text(footer, 28, 4));
    return byGeometry && geometry != LARGEST_GEOMETRY ? geometry : footer.getLong(48);
  }

  @Override
  public String name() {
    return "VHD";
  }

  @Override
  public void start(ReadingOrder order) throws Failure {
    order.addTopTable(
        Kind.TABLE, tableOffset, Math.ceilDiv(virtualSize, blockBytes), Integer.BYTES);
  }

  @Override
  public void expand(Piece table, ByteBuffer entries, ReadingOrder order) throws Failure {
    long bitmapBytes = Memory.alignUp(blockBytes / 512 / Byte.SIZE, 512);
    for (long index = table.guest(); entries.hasRemaining(); index++) {
      int sector = entries.getInt();
      if (sector != -1) {
        order.addData(
            Integer.toUnsignedLong(sector) * 512 + bitmapBytes, blockBytes, index * blockBytes);
      }
    }
  }
}
