package io.decant.worker.io;

import io.decant.worker.os.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A source whose first bytes can be looked at before it is read. */
public final class Peeked extends TransparentWrapper {
  public static final int HEAD_BYTES = 4096;

  private final ByteBuffer head = Memory.allocate(HEAD_BYTES);

  public Peeked(ByteSource inner, Journal journal) throws IOException {
    super(inner);
    journal.fill(head, inner::fill);
    head.flip();
  }

  /** The first 4 KiB, or the whole of a shorter file. */
  public ByteBuffer head() {
    return head.asReadOnlyBuffer();
  }

  /** The head with one char for each byte. */
  public String headText() {
    return StandardCharsets.ISO_8859_1.decode(head()).toString();
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    return offset < head.limit()
        ? Memory.transfer(head().position((int) offset), into)
        : super.readAt(offset, into);
  }
}
