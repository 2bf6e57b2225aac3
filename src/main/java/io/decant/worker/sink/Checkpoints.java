package io.decant.worker.sink;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Lanes;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Progress;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Begins a disk where an earlier worker left it, if that is safe, and saves progress from there.
 */
public final class Checkpoints {
  private final Disk disk;
  private final String source;
  private final Reader reader;
  private final Progress progress;
  private final Checkpoint resumed;
  private final long interval;
  private long savedAt;

  /** What has to be saved of the source, beside the position on the disk. */
  public sealed interface Reader {}

  /** A file that can be read at any offset. {@code digest} gives the user's checksum's state. */
  public record Ranges(Supplier<String> digest) implements Reader {}

  /** A file that goes on only from a state of all its layers. */
  public record Stream(Journal journal, ByteSource innermost) implements Reader {}

  /**
   * @param source identifies the bytes being read; empty if they cannot be resumed
   * @param totalBytes what the progress counts up to
   */
  public Checkpoints(Disk disk, String source, long totalBytes, Reader reader, Progress progress)
      throws IOException {
    this.disk = disk;
    this.source = source.isEmpty() ? "" : Checkpoint.fingerprint(source);
    this.reader = reader;
    this.progress = progress;
    this.interval = interval(totalBytes);
    boolean resume =
        reader instanceof Stream stream ? stream.journal().isResumed() : isStored(disk, source);
    this.resumed = resume ? disk.stored() : Checkpoint.START;
    disk.begin(resume);
    if (resume) {
      progress.jumpTo(resumed.doneBytes());
      progress.notice("Resumed", "Resuming from byte " + resumed.doneBytes());
    }
    if (resume && reader instanceof Stream stream) {
      stream.journal().restart(stream.innermost());
    }
    this.savedAt = resumed.doneBytes();
  }

  /** Whether the disk's checkpoint is of this source. */
  public static boolean isStored(Disk disk, String source) {
    return !source.isEmpty() && Checkpoint.fingerprint(source).equals(disk.stored().source());
  }

  /** A kill loses about a sixteenth of the work, and a small transfer pays for no syncs. */
  public static long interval(long totalBytes) {
    return totalBytes < 32L * Memory.MIB
        ? Long.MAX_VALUE
        : Math.min(totalBytes / 16, 256L * Memory.MIB);
  }

  /** Where this worker starts. */
  public Checkpoint resumed() {
    return resumed;
  }

  /**
   * Says that all before {@code position} has been submitted, which is saved when it is time.
   *
   * @param neededFrom the first byte of the image that is still needed; negative if it has gone by
   */
  public void reached(long position, long neededFrom, Lanes lanes) throws IOException {
    long done = progress.done();
    if (source.isEmpty() || done - savedAt < interval) {
      return;
    }
    if (reader instanceof Ranges ranges) {
      lanes.await();
      disk.save(new Checkpoint(source, position, done, 0, ranges.digest().get()));
      savedAt = done;
    } else if (reader instanceof Stream stream && neededFrom >= 0) {
      Optional<Journal.Saved> saved = stream.journal().save(stream.innermost(), neededFrom);
      if (saved.isPresent() && saved.get().fetchFrom() > disk.stored().doneBytes()) {
        lanes.await();
        disk.save(
            new Checkpoint(source, position, saved.get().fetchFrom(), 0, ""), saved.get().state());
        savedAt = done;
      } else {
        savedAt += interval / 8;
      }
    }
  }
}
