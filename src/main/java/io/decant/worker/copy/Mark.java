package io.decant.worker.copy;

/**
 * A point in a disk's copy from which it can resume.
 *
 * @param fingerprint lets the source tell later whether it is unchanged up to {@code position}
 */
record Mark(long position, String fingerprint) {
  static final Mark START = new Mark(0, "");
}
