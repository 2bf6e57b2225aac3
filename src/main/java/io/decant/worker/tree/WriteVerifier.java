package io.decant.worker.tree;

import io.decant.worker.io.Background;
import io.decant.worker.io.Mixer;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Syncs a filesystem behind a writer and reads back what was written, a batch at a time. A sync for
 * each file would be slow, and none at all would let dirty pages fill a small memory limit. Files
 * stay open until they are verified, since their modes may forbid opening them again.
 */
public final class WriteVerifier implements Closeable {
  /** At most twice this is dirty or open: one batch being verified, and one being written. */
  private static final long BATCH_BYTES = 32L * Memory.MIB;

  private static final int BATCH_FILES = 1500;

  private final Storage storage;
  private final ExecutorService thread = Background.threads("verifier", 1);
  private final ByteBuffer stored = Memory.allocate(Memory.MIB);
  private List<Written> written = new ArrayList<>();
  private List<OpenFile> finished = new ArrayList<>();
  private @Nullable Future<?> running;
  private long dirty;

  private record Written(OpenFile file, long offset, int length, long checksum) {}

  /** A filesystem or a device. */
  public interface Storage {
    void sync() throws IOException;
  }

  public WriteVerifier(Storage storage) {
    this.storage = storage;
  }

  /** Takes note of up to 1 MiB that has just been written. */
  public void wrote(OpenFile file, long offset, ByteBuffer data) throws IOException {
    written.add(new Written(file, offset, data.remaining(), Mixer.checksum(data)));
    dirtied(data.remaining());
  }

  /** Takes over a file that will not be written any more, and closes it in time. */
  void finished(OpenFile file) {
    finished.add(file);
  }

  void dirtied(long bytes) throws IOException {
    dirty += Memory.alignUp(bytes, Memory.PAGE);
    if (dirty >= BATCH_BYTES || finished.size() >= BATCH_FILES) {
      startBatch();
    }
  }

  /** Returns once all is synced and verified. */
  public void finish() throws IOException {
    startBatch();
    await();
  }

  private void startBatch() throws IOException {
    await();
    List<Written> ranges = written;
    List<OpenFile> files = finished;
    written = new ArrayList<>();
    finished = new ArrayList<>();
    dirty = 0;
    running =
        thread.submit(
            () -> {
              try (Closeable _ = () -> closeAll(files)) {
                verify(ranges);
              }
              return true;
            });
  }

  private void verify(List<Written> ranges) throws IOException {
    storage.sync();
    ranges.forEach(range -> range.file().refetch(range.offset(), range.length()));
    for (Written range : ranges) {
      range.file().read(stored.clear().limit(range.length()), range.offset());
      if (Mixer.checksum(stored.flip()) != range.checksum()) {
        throw Failure.retry(
            "VerifyFailed",
            "%s did not keep what was written from byte %d"
                .formatted(Names.display(range.file().name()), range.offset()));
      }
    }
  }

  private static void closeAll(List<OpenFile> files) throws IOException {
    for (OpenFile file : files) {
      file.close();
    }
  }

  private void await() throws IOException {
    if (running != null) {
      Background.await(running);
    }
  }

  @Override
  public void close() throws IOException {
    thread.close();
    closeAll(finished);
  }
}
