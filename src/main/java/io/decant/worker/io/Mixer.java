package io.decant.worker.io;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Spreads numbers over 64 bits, so that a sum of them, taken in any order, identifies a set. */
public final class Mixer {
  private Mixer() {}

  /** The output function of SplitMix64. It resists accidents, not attacks. */
  public static long mix(long value) {
    long mixed = value + 0x9e37_79b9_7f4a_7c15L;
    mixed = (mixed ^ mixed >>> 30) * 0xbf58_476d_1ce4_e5b9L;
    mixed = (mixed ^ mixed >>> 27) * 0x94d0_49bb_1331_11ebL;
    return mixed ^ mixed >>> 31;
  }

  /** Takes two CRCs: a block that ends in its own CRC-32C, as ext4's do, never changes that one. */
  public static long checksum(ByteBuffer bytes) {
    var first = new CRC32C();
    var second = new CRC32();
    first.update(bytes.duplicate());
    second.update(bytes.duplicate());
    return first.getValue() << 32 | second.getValue();
  }
}
