package io.decant.worker.format;

/**
 * A range of a qcow2 file that has to be read.
 *
 * @param host where it is in the file
 * @param length its size there; an upper bound if it is compressed
 * @param guest where on the disk it, or what it maps, begins
 */
record Piece(Kind kind, long host, int length, long guest) implements Comparable<Piece> {
  enum Kind {
    TABLE,
    DATA,
    COMPRESSED
  }

  @Override
  public int compareTo(Piece other) {
    return host != other.host ? Long.compare(host, other.host) : Long.compare(guest, other.guest);
  }
}
