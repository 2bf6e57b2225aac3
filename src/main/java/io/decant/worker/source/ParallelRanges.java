package io.decant.worker.source;

import io.decant.worker.io.Background;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.TransparentWrapper;
import io.decant.worker.os.Memory;
import io.decant.worker.os.RunnableTime;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/**
 * Fetches a large file over several connections, once one alone has proved to be what holds the
 * import back. That is so on a long link, or where a server limits each connection's rate.
 */
final class ParallelRanges extends TransparentWrapper {
  static final int CONNECTIONS = 8;
  private static final int RANGE_BYTES = 3 * Memory.MIB;
  private static final long WORTHWHILE_BYTES = 256L * Memory.MIB;
  private static final long SLOW_BYTES_PER_SECOND = 120L * Memory.MIB;
  private static final Duration TRIAL = Duration.ofMillis(400);

  private final HttpSource file;
  private final long worthwhileBytes;
  private final long trialNanos;
  private final ExecutorService threads = Background.threads("range", CONNECTIONS);
  private final ArrayDeque<Range> ahead = new ArrayDeque<>();
  private long trialStart = System.nanoTime();
  private long runnableAtStart = RunnableTime.ofThisThread();
  private long trialWait;
  private long trialBytes;
  private boolean refused;
  private volatile boolean abandoned;

  private record Range(long start, Future<ByteBuffer> bytes) {}

  ParallelRanges(HttpSource file, long worthwhileBytes, Duration trial) {
    super(file);
    this.file = file;
    this.worthwhileBytes = worthwhileBytes;
    this.trialNanos = trial.toNanos();
  }

  static ByteSource over(HttpSource file) {
    return file.seekable() && file.size() > WORTHWHILE_BYTES
        ? new ParallelRanges(file, WORTHWHILE_BYTES, TRIAL)
        : file;
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    if (offset >= size()) {
      return -1;
    }
    if (!ahead.isEmpty()
        && (offset < ahead.getFirst().start() || offset >= ahead.getLast().start() + RANGE_BYTES)) {
      abandon();
    }
    if (!ahead.isEmpty()) {
      try {
        return readFetched(offset, into);
      } catch (Failure failure) {
        // The server may limit a client's connections. One alone meets any other fault again.
        Log.info("Going on with one connection: " + failure.getMessage());
        refused = true;
        abandon();
      }
    }
    return readAlone(offset, into);
  }

  private int readAlone(long offset, ByteBuffer into) throws IOException {
    long before = System.nanoTime();
    if (offset < file.position() || offset - file.position() > RANGE_BYTES) {
      startTrial(before);
    }
    int count = super.readAt(offset, into);
    long now = System.nanoTime();
    trialWait += now - before;
    trialBytes += count;
    long elapsed = now - trialStart;
    if (elapsed > trialNanos) {
      // More connections do not help a reader that is decrypting, or waiting for a processor.
      long onNetwork = trialWait - (RunnableTime.ofThisThread() - runnableAtStart);
      boolean slow =
          onNetwork > elapsed * 0.4 && trialBytes * 1e9 / elapsed < SLOW_BYTES_PER_SECOND;
      if (slow && !refused && size() - offset > worthwhileBytes) {
        Log.info("Going on with " + CONNECTIONS + " connections");
        file.close();
        for (int i = 0; i < CONNECTIONS; i++) {
          fetch(offset + count + (long) i * RANGE_BYTES, Memory.allocate(RANGE_BYTES));
        }
      }
      startTrial(now);
    }
    return count;
  }

  private void startTrial(long now) {
    trialStart = now;
    runnableAtStart = RunnableTime.ofThisThread();
    trialWait = 0;
    trialBytes = 0;
  }

  private int readFetched(long offset, ByteBuffer into) throws IOException {
    while (offset >= ahead.getFirst().start() + RANGE_BYTES) {
      long next = ahead.getLast().start() + RANGE_BYTES;
      fetch(next, Background.await(ahead.removeFirst().bytes()));
    }
    Range range = ahead.getFirst();
    return Memory.transfer(
        Background.await(range.bytes()).position((int) (offset - range.start())), into);
  }

  private void fetch(long start, ByteBuffer buffer) {
    int length = Math.clamp(size() - start, 0, RANGE_BYTES);
    ahead.add(
        new Range(
            start,
            threads.submit(
                () -> {
                  try (HttpSource part = file.part(start, start + length)) {
                    buffer.clear().limit(length);
                    while (buffer.hasRemaining() && !abandoned) {
                      part.read(buffer);
                    }
                  }
                  return buffer.flip();
                })));
  }

  private void abandon() throws IOException {
    abandoned = true;
    while (!ahead.isEmpty()) {
      try {
        Background.await(ahead.removeFirst().bytes());
      } catch (Failure ofUnwantedBytes) {
        // They are asked for again if they are needed.
      }
    }
    abandoned = false;
    startTrial(System.nanoTime());
  }

  @Override
  public void close() throws IOException {
    abandoned = true;
    threads.shutdownNow();
    super.close();
  }
}
