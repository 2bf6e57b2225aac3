package io.decant.worker.sink;

import io.decant.protocol.Target;
import io.decant.worker.io.SpareRoom;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.Stat;
import io.decant.worker.status.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A raw disk being filled. Whatever is not written reads as zero. The order of calls is {@link
 * #begin}, then {@link #reserve} ahead of each {@link #write}, then {@link #commit}.
 */
public interface Disk extends Closeable {
  /** For an import, which grows to fill its volume. Changes nothing yet. */
  static Disk forImport(Target target) throws IOException {
    return target.volume().block()
        ? DeviceDisk.of(target)
        : FileDisk.forImport(Workspace.inspect(target), target);
  }

  /** For a clone, which keeps its size unless it is given one. Changes nothing yet. */
  static Disk forClone(Target target) throws IOException {
    return target.volume().block()
        ? DeviceDisk.of(target)
        : FileDisk.forClone(Workspace.inspect(target), target);
  }

  /** The largest disk that fits. */
  long capacity();

  /** Whether an earlier worker of this attempt is known to have succeeded. */
  boolean isFilled();

  /** The last checkpoint of this attempt, or {@link Checkpoint#START}. */
  Checkpoint stored();

  /** The state of a stream that was saved with {@link #stored}; no bytes if there is none. */
  default byte[] storedState() {
    return new byte[0];
  }

  /** Takes the volume, keeping the work up to {@link #stored} or discarding it. */
  void begin(boolean resume) throws IOException;

  /** Readies the first {@code size} bytes for writing. Only the reading thread calls it. */
  void reserve(long size) throws IOException;

  /** Writes and verifies a direct buffer. Threads may write separate ranges at once. */
  void write(long offset, ByteBuffer data) throws IOException;

  /** Fills the buffer, which takes whole pages, from before the last checkpoint's position. */
  void read(long offset, ByteBuffer into) throws IOException;

  /** Shares the source's extents instead of copying them. False if that is not possible. */
  boolean reflink(OpenFile source);

  /** Where the part begins that no checkpoint covers, and a resumed transfer must write again. */
  long volatileFrom();

  /** Syncs what was written, then records it. No write may be running. */
  void save(Checkpoint checkpoint) throws IOException;

  /** The same, with the state of a stream. A volume that has no room for that saves nothing. */
  default void save(Checkpoint checkpoint, byte[] state) throws IOException {}

  /** Room for a spool, beside a disk of this size. It must be given back before the commit. */
  default Optional<SpareRoom> spareRoom(long size) throws IOException {
    return Optional.empty();
  }

  /** Leaves the work as unfinished, with nothing to resume. No write may be running. */
  default void abandon() throws IOException {
    save(Checkpoint.START);
  }

  /** Stores the claim's labels with the receipt, where there is one. */
  default void keepLabels(Map<String, String> labels) {}

  /**
   * Syncs the disk and leaves nothing else behind.
   *
   * @param attributes for a file, if not the usual ones
   * @param withOwner whether the owner in {@code attributes} applies
   */
  void commit(long size, Stat.@Nullable Attributes attributes, boolean withOwner)
      throws IOException;

  /** Makes a disk with no content, in place of all the calls above. */
  default void blank() throws IOException {
    begin(false);
    commit(0, null, false);
  }

  /** Fails at once if a disk of this size cannot fit. */
  default void require(long size) throws Failure {
    if (size > capacity()) {
      throw Failure.tooSmall("", size, capacity());
    }
  }
}
