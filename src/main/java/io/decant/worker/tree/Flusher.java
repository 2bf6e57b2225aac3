package io.decant.worker.tree;

import io.decant.worker.io.Background;
import io.decant.worker.os.Directory;
import io.decant.worker.os.Memory;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Syncs a filesystem behind a writer, so that dirty pages never fill a small memory limit. */
final class Flusher implements AutoCloseable {
  /** At most twice this is dirty: one batch being synced, and one being written. */
  private static final long BATCH_BYTES = 48L * Memory.MIB;

  private final Directory directory;
  private final ExecutorService thread = Background.threads("flusher", 1);
  private @Nullable Future<?> running;
  private long dirty;

  Flusher(Directory directory) {
    this.directory = directory;
  }

  void dirtied(long bytes) throws IOException {
    dirty += Memory.alignUp(bytes, Memory.PAGE);
    if (dirty >= BATCH_BYTES) {
      await();
      dirty = 0;
      running =
          thread.submit(
              () -> {
                directory.syncFilesystem();
                return true;
              });
    }
  }

  void syncAll() throws IOException {
    await();
    directory.syncFilesystem();
  }

  private void await() throws IOException {
    if (running != null) {
      Background.await(running);
    }
  }

  @Override
  public void close() {
    thread.close();
  }
}
