package io.decant.worker.unwrap;

import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.util.Optional;

/** A native streaming decompressor. Both buffers are direct, and their positions advance. */
interface Decoder extends AutoCloseable {
  /** The most history that a decoder may keep: enough for {@code xz -9} and {@code zstd --long}. */
  int MAX_WINDOW_BITS = 27;

  /** Decodes some more, and says whether a member ended there with its checksum intact. */
  boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure;

  /** Readies the decoder for another member. */
  void restart() throws Failure;

  /** The memory that its window takes by now. */
  default long memory() {
    return 0;
  }

  /** How much input a step should get while a {@link #snapshot} is being looked for. */
  default int searchStep() {
    return Integer.MAX_VALUE;
  }

  /** Present if decoding could start again at the input that comes next, within a member. */
  default Optional<Snapshot> snapshot() {
    return Optional.empty();
  }

  @Override
  void close();

  /** {@code pending} bytes are still to come out of the input that has been taken. */
  @SuppressWarnings("ArrayRecordComponent")
  record Snapshot(long pending, byte[] state) {}

  static Failure windowTooLarge(String format) {
    return Failure.overLimit("the " + format + " data needs a window of more than 128 MiB");
  }
}
