package io.decant.worker.sink;

import io.decant.worker.io.Lanes;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Progress;
import java.io.IOException;
import java.util.function.Supplier;

/**
 * Begins a disk where an earlier worker left it, if that is safe, and saves progress from there.
 */
public final class Checkpoints {
  private final Disk disk;
  private final String source;
  private final Supplier<String> digest;
  private final Progress progress;
  private final Checkpoint resumed;
  private final long interval;
  private long savedAt;

  /**
   * @param source identifies the bytes being read; empty if they cannot be resumed
   * @param totalBytes what the progress counts up to
   * @param digest gives the state of the user's checksum
   */
  public Checkpoints(
      Disk disk, String source, long totalBytes, Supplier<String> digest, Progress progress)
      throws IOException {
    this.disk = disk;
    this.source = source.isEmpty() ? "" : Checkpoint.fingerprint(source);
    this.digest = digest;
    this.progress = progress;
    this.interval = interval(totalBytes);
    boolean resume = !source.isEmpty() && this.source.equals(disk.stored().source());
    this.resumed = resume ? disk.stored() : Checkpoint.START;
    disk.begin(resume);
    if (resume) {
      progress.jumpTo(resumed.doneBytes());
      progress.notice("Resumed", "Resuming from byte " + resumed.doneBytes());
    }
    this.savedAt = resumed.doneBytes();
  }

  /** A kill loses at most a sixteenth of the work, and a small transfer pays for no syncs. */
  public static long interval(long totalBytes) {
    return totalBytes < 32L * Memory.MIB
        ? Long.MAX_VALUE
        : Math.min(totalBytes / 16, 256L * Memory.MIB);
  }

  /** Where this worker starts. */
  public Checkpoint resumed() {
    return resumed;
  }

  /** Says that all before {@code position} has been submitted, which is saved when it is time. */
  public void reached(long position, Lanes lanes) throws IOException {
    long done = progress.done();
    if (!source.isEmpty() && done - savedAt >= interval) {
      lanes.await();
      disk.save(new Checkpoint(source, position, done, 0, digest.get()));
      savedAt = done;
    }
  }
}
