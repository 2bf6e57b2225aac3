package io.decant.worker.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A stream that can be read once, such as standard input or the body of a request. */
public final class StreamSource extends ByteSource {
  private final InputStream stream;
  private final long size;
  private final byte[] chunk = new byte[128 << 10];

  /** A stream that ends before a known {@code size} is an error, never a shorter file. */
  public StreamSource(InputStream stream, long size) {
    this.stream = stream;
    this.size = size;
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    int count = stream.read(chunk, 0, Math.min(chunk.length, into.remaining()));
    if (count >= 0) {
      into.put(chunk, 0, count);
    } else if (offset < size) {
      throw new IOException("the body ended after " + offset + " of " + size + " bytes");
    }
    return count;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
