package io.decant.worker.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.decant.worker.format.Piece.Kind;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * A VHDX image: one table of blocks.
 *
 * @param chunkBlocks how many of the table's entries come between two that are not blocks
 */
record Vhdx(long virtualSize, long tableOffset, int blockBytes, long chunkBlocks)
    implements Layout {
  static final String MAGIC = "vhdxfile";

  // The first eight bytes of each GUID, as stored.
  private static final long BLOCK_TABLE = 0x4200_F623_2DC2_7766L;
  private static final long METADATA = 0x4B9A_4790_8B7C_A206L;
  private static final long FILE_PARAMETERS = 0x4D43_FA36_CAA1_6737L;
  private static final long DISK_SIZE = 0x4876_CD1B_2FA5_4224L;
  private static final long SECTOR_SIZE = 0x4709_A96F_8141_BF1DL;

  private static final int SECTION = 64 << 10;
  private static final int ENTRY_BYTES = 32;
  private static final int HAS_PARENT = 2;
  private static final int FULLY_PRESENT = 6;

  static Vhdx parse(Mapped.Headers file) throws IOException {
    checkLog(file);
    ByteBuffer regions = file.read(3L * SECTION, SECTION, LITTLE_ENDIAN);
    if (!isSound(regions, "regi")) {
      throw Failure.corrupt("the VHDX image's region table is damaged");
    }
    ByteBuffer blockTable = entry(regions, 16, regions.getInt(8), BLOCK_TABLE);
    long metadata = entry(regions, 16, regions.getInt(8), METADATA).getLong(16);
    ByteBuffer items = file.read(metadata, SECTION, LITTLE_ENDIAN);
    ByteBuffer parameters = item(file, metadata, items, FILE_PARAMETERS);
    long size = item(file, metadata, items, DISK_SIZE).getLong(0);
    int sector = item(file, metadata, items, SECTOR_SIZE).getInt(0);
    int block = parameters.getInt(0);
    if ((parameters.getInt(4) & HAS_PARENT) != 0) {
      throw Failure.unsupported(
          "the VHDX image is a differencing disk that needs its parent; merge it first");
    }
    if (sector != 512) {
      throw Failure.unsupported("the VHDX image has sectors of " + sector + " bytes, not 512");
    }
    if (Integer.bitCount(block) != 1
        || block < Memory.MIB
        || block > 256 * Memory.MIB
        || size < 0) {
      throw Failure.corrupt("the VHDX image's sizes are invalid");
    }
    var image =
        new Vhdx(Memory.alignDown(size, 512), blockTable.getLong(16), block, (1L << 32) / block);
    if (image.tableEntries() > Integer.toUnsignedLong(blockTable.getInt(24)) / Long.BYTES) {
      throw Failure.corrupt("the VHDX image's block table is too short");
    }
    return image;
  }

  /** Of the two headers, the sound one that was written last says whether writes are pending. */
  private static void checkLog(Mapped.Headers file) throws IOException {
    ByteBuffer current = null;
    for (long offset = SECTION; offset <= 2L * SECTION; offset += SECTION) {
      ByteBuffer header = file.read(offset, 4096, LITTLE_ENDIAN);
      if (isSound(header, "head") && (current == null || header.getLong(8) > current.getLong(8))) {
        current = header;
      }
    }
    if (current == null) {
      throw Failure.corrupt("both headers of the VHDX image are damaged");
    }
    if (!Memory.isZero(current.slice(48, 16))) {
      throw Failure.unsupported(
          "the VHDX image was not closed cleanly; replay its log with 'qemu-img check -r all'");
    }
  }

  private static boolean isSound(ByteBuffer section, String signature) {
    int stored = section.getInt(4);
    var crc = new CRC32C();
    crc.update(section.putInt(4, 0).duplicate());
    return Formats.text(section, 0, 4).equals(signature) && stored == (int) crc.getValue();
  }

  private static ByteBuffer item(Mapped.Headers file, long metadata, ByteBuffer items, long id)
      throws IOException {
    int offset = entry(items, ENTRY_BYTES, items.getShort(10), id).getInt(16);
    return file.read(metadata + Integer.toUnsignedLong(offset), Long.BYTES, LITTLE_ENDIAN);
  }

  private static ByteBuffer entry(ByteBuffer table, int start, int count, long id) throws Failure {
    for (int i = 0; i < Math.min(count, SECTION / ENTRY_BYTES - 1); i++) {
      ByteBuffer entry = table.slice(start + i * ENTRY_BYTES, ENTRY_BYTES).order(LITTLE_ENDIAN);
      if (entry.getLong(0) == id) {
        return entry;
      }
    }
    throw Failure.corrupt("the VHDX image lacks a required region or parameter");
  }

  private long tableEntries() {
    long blocks = Math.ceilDiv(virtualSize, blockBytes);
    return blocks + Math.max(0, blocks - 1) / chunkBlocks;
  }

  @Override
  public String name() {
    return "VHDX";
  }

  @Override
  public void start(ReadingOrder order) throws Failure {
    order.addTopTable(Kind.TABLE, tableOffset, tableEntries(), Long.BYTES);
  }

  @Override
  public void expand(Piece table, ByteBuffer entries, ReadingOrder order) throws Failure {
    entries.order(LITTLE_ENDIAN);
    for (long index = table.guest(); entries.hasRemaining(); index++) {
      long entry = entries.getLong();
      long state = entry & 7;
      if (index % (chunkBlocks + 1) == chunkBlocks || state < FULLY_PRESENT) {
        continue;
      }
      if (state != FULLY_PRESENT) {
        throw Failure.corrupt("a block of the VHDX image is only partly present");
      }
      long block = index - index / (chunkBlocks + 1);
      order.addData(Memory.alignDown(entry, Memory.MIB), blockBytes, block * blockBytes);
    }
  }
}
