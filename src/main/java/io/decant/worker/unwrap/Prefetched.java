package io.decant.worker.unwrap;

import io.decant.worker.io.Background;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.RestartWriter;
import io.decant.worker.io.Wrapper;
import io.decant.worker.os.Memory;
import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Reads a step ahead on another thread, so that a download goes on while its bytes are decoded. */
final class Prefetched extends Wrapper {
  private final ExecutorService thread = Background.threads("prefetch", 1);
  private ByteBuffer current = Memory.allocate(Memory.MIB).limit(0);
  private @Nullable Future<ByteBuffer> next;
  private volatile boolean closed;

  Prefetched(ByteSource inner) {
    super(inner);
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    if (!current.hasRemaining()) {
      next = next == null ? fetch(Memory.allocate(Memory.MIB)) : next;
      ByteBuffer filled = Background.await(next);
      if (!filled.hasRemaining()) {
        return -1;
      }
      next = fetch(current);
      current = filled;
    }
    return Memory.transfer(current, into);
  }

  private Future<ByteBuffer> fetch(ByteBuffer buffer) {
    return thread.submit(
        () -> {
          buffer.clear();
          for (int count = 0; count >= 0 && buffer.hasRemaining() && !closed; ) {
            count = inner.read(buffer);
          }
          return buffer.flip();
        });
  }

  @Override
  public boolean saveRestart(long offset, RestartWriter out) throws IOException {
    return inner.saveRestart(offset, out);
  }

  @Override
  protected long restore(long offset, DataInput in) throws IOException {
    inner.restartAt(offset, in);
    return offset;
  }

  @Override
  public void finish() throws IOException {
    drain();
    super.finish();
  }

  @Override
  public void close() throws IOException {
    closed = true;
    thread.shutdownNow();
    thread.close();
    super.close();
  }
}
