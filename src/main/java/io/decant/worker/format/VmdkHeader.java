package io.decant.worker.format;

import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The checked header of a VMDK that is one file.
 *
 * @param directory the offset of the grain directory; negative if that comes last, as in an export
 * @param firstGrain where the headers end
 */
record VmdkHeader(
    long virtualSize,
    int grainBytes,
    int tableEntries,
    long directory,
    long firstGrain,
    boolean compressed,
    boolean zeroGrains) {
  static final String MAGIC = "KDMV";
  static final int SECTOR = 512;

  /** A marker in front of a grain: its sector on the disk and its length. */
  static final int MARKER_BYTES = 12;

  private static final int ZERO_GRAINS = 1 << 2;
  private static final int MARKERS = 1 << 17;
  private static final int MAX_DESCRIPTOR_SECTORS = 2048;
  private static final long MAX_SECTORS = 1L << 40;

  static Layout parse(Mapped.Headers file) throws IOException {
    return parse(file, false);
  }

  /** {@code isExtent} says that another file describes the disk. */
  static Layout parse(Mapped.Headers file, boolean isExtent) throws IOException {
    ByteBuffer header = file.read(0, SECTOR, ByteOrder.LITTLE_ENDIAN);
    int flags = header.getInt(8);
    int compression = header.getShort(77);
    if (!Formats.text(header, 0, MAGIC.length()).equals(MAGIC)) {
      throw Failure.corrupt("a sparse extent of the VMDK has no header");
    }
    if (Integer.compareUnsigned(header.getInt(4), 3) > 0
        || compression != ((flags & MARKERS) == 0 ? 0 : 1)) {
      throw Failure.unsupported("the VMDK is of an unknown version or compression");
    }
    long sectors = header.getLong(12);
    if (sectors == 0) {
      throw Failure.unsupported("the VMDK keeps its data in other files");
    }
    checkDescriptor(file, header.getLong(28), header.getLong(36), isExtent || compression != 0);
    long grain = header.getLong(20);
    int entries = header.getInt(44);
    long directory = header.getLong(56);
    long firstGrain = header.getLong(64);
    boolean placed = directory == -1 ? compression != 0 : isSector(directory);
    if (!isSector(sectors)
        || !isSector(firstGrain)
        || !placed
        || Long.bitCount(grain) != 1
        || grain < 1
        || grain > 4096
        || entries < 1
        || entries > 512) {
      throw Failure.corrupt("the VMDK's header holds an invalid size or offset");
    }
    var parsed =
        new VmdkHeader(
            sectors * SECTOR,
            (int) grain * SECTOR,
            entries,
            directory * SECTOR,
            firstGrain * SECTOR,
            compression != 0,
            (flags & ZERO_GRAINS) != 0);
    return directory == -1 ? new VmdkStream(parsed) : new Vmdk(parsed);
  }

  private static boolean isSector(long number) {
    return number > 0 && number < MAX_SECTORS;
  }

  private static void checkDescriptor(
      Mapped.Headers file, long sector, long sectors, boolean mayLack) throws IOException {
    String text = "";
    if (isSector(sector) && sectors > 0) {
      int length = (int) Math.min(sectors, MAX_DESCRIPTOR_SECTORS) * SECTOR;
      text = Formats.text(file.read(sector * SECTOR, length, ByteOrder.LITTLE_ENDIAN), 0, length);
    }
    if (VmdkDescriptor.namesParent(text)) {
      throw VmdkDescriptor.needsParent("the VMDK");
    }
    if (!mayLack && !text.contains("createType")) {
      throw Failure.unsupported(
          "the VMDK is one extent of a disk that is split over several files; import a tar or zip of them all");
    }
  }

  long grains() {
    return Math.ceilDiv(virtualSize, grainBytes);
  }

  long directoryEntries() {
    return Math.ceilDiv(grains(), tableEntries);
  }

  /** The compressed grain behind a marker, to the end of its last sector. */
  Piece grain(long host, ByteBuffer marker, long guest) throws Failure {
    int length = marker.getInt(8);
    if (length <= 0 || length > 2 * grainBytes - MARKER_BYTES) {
      throw Failure.corrupt("the VMDK's grain for byte " + guest + " has an invalid length");
    }
    return new Piece(
        Piece.Kind.COMPRESSED,
        host + MARKER_BYTES,
        (int) Memory.alignUp(MARKER_BYTES + length, SECTOR) - MARKER_BYTES,
        guest);
  }
}
