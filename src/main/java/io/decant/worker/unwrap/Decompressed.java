package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Wrapper;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The content of a compressed file, which may be several members in a row. */
final class Decompressed extends Wrapper {
  /** What a decoder can count on seeing at once, so that no header reaches it in pieces. */
  private static final int LOOK_AHEAD = 128 << 10;

  /** Some publishers append a signature. More than this would be a damaged member. */
  private static final int MAX_TRAILER = 16 << 10;

  private final Compression compression;
  private final Decoder decoder;
  private final long limit;
  private final ByteBuffer input = Memory.allocate(4 * LOOK_AHEAD).limit(0);
  private boolean inputEnded;
  private boolean betweenMembers;
  private boolean ended;

  Decompressed(ByteSource file, Compression compression, Decoder decoder, long limit) {
    super(new Prefetched(file));
    this.compression = compression;
    this.decoder = decoder;
    this.limit = limit;
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    if (offset > limit) {
      throw Failure.overLimit(
          "the %s data expands to more than %d bytes".formatted(compression.label(), limit));
    }
    int start = into.position();
    while (!ended && into.position() == start) {
      if (betweenMembers) {
        ended = !startNextMember();
      } else {
        decode(into);
      }
    }
    return ended ? -1 : into.position() - start;
  }

  private void decode(ByteBuffer into) throws IOException {
    refill();
    int unread = input.remaining();
    int room = into.remaining();
    betweenMembers = decoder.step(input, into, inputEnded);
    if (!betweenMembers && input.remaining() == unread && into.remaining() == room) {
      throw ByteSource.truncated(compression.label() + " data");
    }
  }

  private boolean startNextMember() throws IOException {
    do {
      input.position(Memory.firstNonZero(input, input.position(), input.limit()));
      refill();
    } while (input.hasRemaining() && input.get(input.position()) == 0);
    ByteBuffer magic = input.slice(input.position(), Math.min(16, input.remaining()));
    if (compression.starts(StandardCharsets.ISO_8859_1.decode(magic))) {
      decoder.restart();
      betweenMembers = false;
      return true;
    }
    if (input.remaining() > (compression == Compression.GZIP ? MAX_TRAILER : 0)) {
      throw Failure.corrupt("something else follows the " + compression.label() + " data");
    }
    return false;
  }

  private void refill() throws IOException {
    if (input.remaining() < LOOK_AHEAD && !inputEnded) {
      inner.fill(input.compact());
      inputEnded = input.hasRemaining();
      input.flip();
    }
  }

  /** The checksum comes last. */
  @Override
  public void finish() throws IOException {
    drain();
    super.finish();
  }

  @Override
  public void close() throws IOException {
    try (decoder) {
      super.close();
    }
  }
}
