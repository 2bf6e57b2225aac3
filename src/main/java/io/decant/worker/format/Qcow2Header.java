package io.decant.worker.format;

import io.decant.worker.io.ByteSource;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/**
 * The checked header of a qcow2 image.
 *
 * @param l1Entries only as many as the virtual size uses
 */
record Qcow2Header(
    int version,
    int clusterBits,
    long virtualSize,
    long l1Offset,
    int l1Entries,
    boolean extendedL2,
    boolean zstd) {

  private static final long DIRTY = 1;
  private static final long CORRUPT = 1 << 1;
  private static final long EXTERNAL_DATA = 1 << 2;
  private static final long COMPRESSION_TYPE = 1 << 3;
  private static final long EXTENDED_L2 = 1 << 4;

  /** As in QEMU. */
  private static final int MAX_L1_ENTRIES = 32 * Memory.MIB / Long.BYTES;

  static Qcow2Header parse(ByteBuffer head) throws Failure {
    if (head.limit() < 112) {
      throw ByteSource.truncated("qcow2 header");
    }
    int version = head.getInt(4);
    if (version != 2 && version != 3) {
      throw Failure.unsupported("qcow version " + version + " is not supported, only 2 and 3");
    }
    if (head.getLong(8) != 0) {
      throw Failure.unsupported("the qcow2 image has a backing file; flatten it first");
    }
    if (head.getInt(32) != 0) {
      throw Failure.unsupported("the qcow2 image is encrypted");
    }
    long features = version == 2 ? 0 : head.getLong(72);
    checkFeatures(features);
    boolean extendedL2 = (features & EXTENDED_L2) != 0;
    int clusterBits = head.getInt(20);
    if (clusterBits < (extendedL2 ? 14 : 9) || clusterBits > 21) {
      throw Failure.corrupt("the qcow2 image has clusters of 2^" + clusterBits + " bytes");
    }
    int compression = version == 3 && head.getInt(100) > 104 ? head.get(104) : 0;
    if (compression < 0 || compression > 1) {
      throw Failure.unsupported("the qcow2 image has unknown compression type " + compression);
    }
    if ((compression != 0) != ((features & COMPRESSION_TYPE) != 0)) {
      throw Failure.corrupt("the qcow2 header contradicts itself about compression");
    }
    long virtualSize = Memory.alignDown(head.getLong(24), 512);
    long l1Entries = Math.ceilDiv(virtualSize, 1L << (2 * clusterBits - (extendedL2 ? 4 : 3)));
    if (virtualSize < 0 || l1Entries > MAX_L1_ENTRIES) {
      throw Failure.overLimit("the qcow2 image's first-level table is larger than 32 MiB");
    }
    long l1Offset = head.getLong(40);
    boolean placed = l1Offset > 0 && l1Offset < 1L << 56 && l1Offset % (1 << clusterBits) == 0;
    if (l1Entries > Integer.toUnsignedLong(head.getInt(36)) || (l1Entries > 0 && !placed)) {
      throw Failure.corrupt("the qcow2 image's first-level table is misplaced or too short");
    }
    return new Qcow2Header(
        version, clusterBits, virtualSize, l1Offset, (int) l1Entries, extendedL2, compression == 1);
  }

  private static void checkFeatures(long features) throws Failure {
    if ((features & EXTERNAL_DATA) != 0) {
      throw Failure.unsupported("the qcow2 image keeps its data in an external file");
    }
    if ((features & CORRUPT) != 0) {
      throw Failure.corrupt("QEMU has marked the qcow2 image as corrupt");
    }
    // A dirty image has stale reference counts, which reading does not use.
    long unknown = features & ~(DIRTY | COMPRESSION_TYPE | EXTENDED_L2);
    if (unknown != 0) {
      throw Failure.unsupported("the qcow2 image needs unknown features 0x%x".formatted(unknown));
    }
  }

  int clusterBytes() {
    return 1 << clusterBits;
  }

  int l2EntryBytes() {
    return extendedL2 ? 16 : 8;
  }

  /** How much of the disk one second-level table maps. */
  long bytesPerTable() {
    return (long) (clusterBytes() / l2EntryBytes()) << clusterBits;
  }
}
