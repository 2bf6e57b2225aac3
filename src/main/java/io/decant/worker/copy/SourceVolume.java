package io.decant.worker.copy;

import static io.decant.worker.copy.DiskOutput.CHUNK;

import io.decant.protocol.Report;
import io.decant.protocol.Volume;
import io.decant.worker.os.Directory;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.Stat;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Workspace;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import io.decant.worker.tree.ClockTick;
import io.decant.worker.tree.Extents;
import io.decant.worker.tree.TreeReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A volume being cloned. It is only ever opened for reading. */
public final class SourceVolume implements Closeable {
  private static final int SECTOR = 512;

  private final @Nullable Directory root;
  private final @Nullable OpenFile disk;
  private final Offer offer;

  /** The disk's file as it was found; null for a device. */
  private final @Nullable Stat file;

  /** Of all that has been copied from a device, by this worker and by earlier ones. */
  private DiskChecksum copied = new DiskChecksum();

  public SourceVolume(Volume volume) throws IOException {
    if (volume.block()) {
      root = null;
      file = null;
      disk = TreeReader.readable("the device", () -> OpenFile.forReading(volume.path()));
      // This node's cache would hide a write from another node.
      disk.bypassCache(disk.size() % SECTOR == 0);
      offer = new Offer(disk.size(), true, null);
      return;
    }
    Directory opened = TreeReader.readable("the root", () -> Directory.at(volume.path()));
    root = opened;
    Stat stat =
        TreeReader.<@Nullable Stat>readable("the root", () -> opened.find(Volume.DISK_FILE));
    if (stat == null || stat.type() != Stat.REGULAR) {
      file = null;
      disk = null;
      offer = new Offer(Report.UNKNOWN, false, null);
      return;
    }
    file = stat;
    disk = TreeReader.readable(Volume.DISK_FILE, () -> opened.read(Volume.DISK_FILE));
    offer =
        new Offer(
            stat.size(),
            holdsOnlyDisk(opened),
            TreeReader.attributesOf(opened, Volume.DISK_FILE, stat));
  }

  private static boolean holdsOnlyDisk(Directory root) throws IOException {
    var only = new AtomicBoolean(true);
    root.forEach(
        name -> {
          if (!name.equals(Volume.DISK_FILE) && !Workspace.belongsToStorage(name)) {
            only.set(false);
          }
        });
    return only.get();
  }

  /** The disk's size, or {@link Report#UNKNOWN} if there is none. */
  public long diskBytes() {
    return offer.diskBytes();
  }

  Offer offer() {
    return offer;
  }

  TreeReader tree() {
    return new TreeReader(Objects.requireNonNull(root));
  }

  OpenFile disk() {
    return Objects.requireNonNull(disk);
  }

  /** Comes before the disk is read. Fails unless it is unchanged up to the target's mark. */
  void begin(Mark from) throws IOException {
    if (file != null) {
      ClockTick.await(file);
    }
    if (from.position() > 0 && (from.position() > diskBytes() || !confirms(from))) {
      throw Failure.cloneSourceChanged("its disk differs from what an earlier worker copied");
    }
  }

  private boolean confirms(Mark mark) throws IOException {
    if (!mark.hasChecksum()) {
      return file != null && mark.equals(Mark.of(mark.position(), file));
    }
    copied = checksumOfFirst(mark.position());
    return mark.equals(Mark.of(mark.position(), copied));
  }

  private DiskChecksum checksumOfFirst(long bytes) throws IOException {
    return DiskChecksum.of((at, into) -> Extents.read(disk(), at, into.limit(), into), bytes);
  }

  /** Gives every extent from the mark that was given to {@link #begin}. */
  void readDisk(Mark from, DiskOutput output, Progress progress) throws IOException {
    long interval = Checkpoints.interval(diskBytes());
    long step = Memory.alignUp(Math.min(interval, diskBytes() + 1), CHUNK);
    for (long start = from.position(); start < diskBytes(); start += step) {
      long end = Math.min(start + step, diskBytes());
      var any = new AtomicBoolean();
      Extents.Visitor copy =
          (offset, length) -> {
            ByteBuffer data = Extents.read(disk(), offset, length, output.buffer());
            progress.jumpTo(offset);
            progress.advance(length);
            if (!Memory.isZero(data)) {
              if (file == null) {
                copied.add(offset, data);
              }
              any.set(true);
              output.data(offset, data);
            }
          };
      if (file == null) {
        for (long at = start; at < end; at += CHUNK) {
          copy.extent(at, (int) Math.min(CHUNK, end - at));
        }
      } else {
        Extents.forEach(disk(), start, end, CHUNK, copy);
      }
      // A file's holes cost nothing to pass again, so they need no checkpoint.
      if (end < diskBytes() && (any.get() || file == null)) {
        output.mark(file == null ? Mark.of(end, copied) : Mark.of(end, file));
      }
    }
  }

  boolean isDevice() {
    return root == null;
  }

  /** For a device that is not read by {@link #readDisk}: each chunk of it, once. */
  void noteRead(ByteBuffer chunk, long offset) {
    copied.add(offset, chunk);
  }

  /** Comes after the disk is read. Fails unless what was read is one state of it. */
  void requireUnchanged() throws IOException {
    if (file == null) {
      Log.info("Reading the source device again, to see that it has not changed.");
      if (disk().size() != diskBytes() || checksumOfFirst(diskBytes()).value() != copied.value()) {
        throw Failure.cloneSourceChanged("a second reading of the device differs from the first");
      }
      return;
    }
    Directory opened = Objects.requireNonNull(root);
    Stat now = opened.find(Volume.DISK_FILE);
    if (now == null || now.inode() != file.inode() || !now.version().equals(file.version())) {
      throw Failure.cloneSourceChanged(Volume.DISK_FILE + " was changed");
    }
    if (offer.onlyDisk() && !holdsOnlyDisk(opened)) {
      throw Failure.cloneSourceChanged("a file was added beside " + Volume.DISK_FILE);
    }
  }

  @Override
  public void close() throws IOException {
    try (root) {
      if (disk != null) {
        disk.close();
      }
    }
  }
}
