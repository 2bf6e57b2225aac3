package io.decant.worker.format;

import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/**
 * Where a format keeps a disk's data. It only interprets tables; {@link Mapped} does the reading.
 */
interface Layout {
  /** The most that a format's top table may take, as in QEMU. */
  int MAX_TABLE_BYTES = 32 << 20;

  String name();

  long virtualSize();

  /** Names the first pieces to read. */
  void start(ReadingOrder order) throws Failure;

  /** Names the pieces that a table or marker leads to. */
  void expand(Piece table, ByteBuffer entries, ReadingOrder order) throws Failure;

  /** What a compressed piece decodes to. */
  default int clusterBytes() {
    return 0;
  }

  default ClusterDecoder decoder() throws Failure {
    return new ClusterDecoder.Deflate(true);
  }
}
