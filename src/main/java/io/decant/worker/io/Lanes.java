package io.decant.worker.io;

import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Threads that decode and write while one thread reads. The reader fills {@link #buffer} and hands
 * it over; a fixed number of buffers bounds the memory and holds a fast reader back.
 */
public final class Lanes implements AutoCloseable {
  /** Even one core wants several writes in flight. */
  private static final int THREADS = Math.clamp(Runtime.getRuntime().availableProcessors(), 4, 8);

  private static final int BUFFERS = THREADS + 4;

  private final int bufferBytes;
  private final ExecutorService threads = Background.threads("lane", THREADS);
  private final Semaphore room = new Semaphore(BUFFERS);
  private final ArrayDeque<ByteBuffer> spare = new ArrayDeque<>();
  private final AtomicReference<@Nullable Throwable> fault = new AtomicReference<>();
  private @Nullable ByteBuffer current;

  /** Work on one filled buffer. */
  public interface Task {
    void run(ByteBuffer filled) throws IOException;
  }

  public Lanes(int bufferBytes) {
    this.bufferBytes = bufferBytes;
  }

  /** The buffer to fill next, cleared. It stays the same until it is submitted. */
  public ByteBuffer buffer() {
    if (current == null) {
      synchronized (spare) {
        current = spare.poll();
      }
    }
    if (current == null) {
      current = Memory.allocate(bufferBytes);
    }
    return current.clear();
  }

  /** Hands over the current buffer as it stands. Throws if an earlier task did. */
  public void submit(Task task) throws IOException {
    ByteBuffer filled = current == null ? buffer() : current;
    current = null;
    acquire(1);
    threads.execute(() -> run(task, filled));
    rethrow();
  }

  private void run(Task task, ByteBuffer filled) {
    try {
      if (fault.get() == null) {
        task.run(filled);
      }
    } catch (IOException | RuntimeException | Error e) {
      fault.compareAndSet(null, e);
    } finally {
      synchronized (spare) {
        spare.push(filled);
      }
      room.release();
    }
  }

  /** Waits for every submitted task. Throws if one did. */
  public void await() throws IOException {
    acquire(BUFFERS);
    room.release(BUFFERS);
    rethrow();
  }

  private void acquire(int buffers) throws InterruptedIOException {
    try {
      room.acquire(buffers);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private void rethrow() throws IOException {
    Throwable thrown = fault.get();
    if (thrown != null) {
      throw thrown instanceof IOException io ? io : Failure.of(thrown);
    }
  }

  /** Waits for the running tasks, so that nothing writes after the files are closed. */
  @Override
  public void close() {
    threads.close();
  }
}
