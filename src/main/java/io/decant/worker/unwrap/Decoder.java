package io.decant.worker.unwrap;

import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** A native streaming decompressor. Both buffers are direct, and their positions advance. */
interface Decoder extends AutoCloseable {
  /** The most history that a decoder may keep: enough for {@code xz -9} and {@code zstd --long}. */
  int MAX_WINDOW_BITS = 27;

  /** Decodes some more, and says whether a member ended there with its checksum intact. */
  boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure;

  /** Readies the decoder for another member. */
  void restart() throws Failure;

  @Override
  void close();

  static Failure windowTooLarge(String format) {
    return Failure.overLimit("the " + format + " data needs a window of more than 128 MiB");
  }
}
