package io.decant.worker.unwrap;

import io.decant.protocol.Report;
import io.decant.worker.io.ByteSource;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A source as Commons Compress reads it. It tells the source's own faults from the parser's. */
final class SourceStream extends InputStream {
  private final ByteSource source;
  private final ByteBuffer chunk = Memory.allocate(64 << 10);
  private @Nullable IOException fault;

  /** A call into the parser. */
  interface Parsing<T extends @Nullable Object> {
    T run() throws IOException;
  }

  SourceStream(ByteSource source) {
    this.source = source;
  }

  /** Whatever the parser itself throws means that the {@code archive} is damaged. */
  <T extends @Nullable Object> T parse(String archive, Parsing<T> parsing) throws IOException {
    try {
      return parsing.run();
    } catch (IOException | RuntimeException | StackOverflowError e) {
      if (fault != null) {
        throw fault;
      }
      Failure known = Failure.of(e);
      throw known.state() == Report.State.FAILED
          ? known
          : Failure.corrupt("the " + archive + " is damaged or truncated: " + Failure.describe(e));
    }
  }

  @Override
  public int read() throws IOException {
    var one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    try {
      int count = source.read(chunk.clear().limit(Math.min(length, chunk.capacity())));
      chunk.get(0, into, offset, Math.max(0, count));
      return count;
    } catch (IOException e) {
      fault = e;
      throw e;
    }
  }
}
