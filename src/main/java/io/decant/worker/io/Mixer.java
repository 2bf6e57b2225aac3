package io.decant.worker.io;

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
}
