package io.decant.worker.format;

/**
 * A range of an image file that has to be read.
 *
 * @param host where it is in the file
 * @param length its size there; an upper bound if it is compressed
 * @param guest where on the disk its data begins or, for a table, the number of its first entry
 */
record Piece(Kind kind, long host, int length, long guest) implements Comparable<Piece> {
  enum Kind {
    /** Points at tables. */
    DIRECTORY,
    /** Points at data. */
    TABLE,
    /** Gives the length of what follows it. */
    MARKER,
    DATA,
    COMPRESSED
  }

  boolean isTable() {
    return kind == Kind.DIRECTORY || kind == Kind.TABLE;
  }

  boolean isContent() {
    return kind == Kind.DATA || kind == Kind.COMPRESSED;
  }

  @Override
  public int compareTo(Piece other) {
    return host != other.host ? Long.compare(host, other.host) : Long.compare(guest, other.guest);
  }
}
