package io.decant.worker.copy;

import io.decant.worker.os.Stat;

/**
 * A point in a disk's copy from which it can resume.
 *
 * @param fingerprint lets the source tell later whether it is unchanged up to {@code position}
 */
record Mark(long position, String fingerprint) {
  static final Mark START = new Mark(0, "");

  private static final String CHECKSUM = "checksum ";
  private static final String VERSION = "version ";

  /** A device has no time of change, so its mark has a checksum of all before it. */
  static Mark of(long position, DiskChecksum checksum) {
    return new Mark(position, CHECKSUM + Long.toHexString(checksum.value()));
  }

  static Mark of(long position, Stat file) {
    return new Mark(position, VERSION + file.version());
  }

  boolean hasChecksum() {
    return fingerprint.startsWith(CHECKSUM);
  }

  boolean hasVersion() {
    return fingerprint.startsWith(VERSION);
  }
}
