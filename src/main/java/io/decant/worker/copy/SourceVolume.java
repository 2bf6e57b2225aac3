package io.decant.worker.copy;

import static io.decant.worker.copy.DiskOutput.CHUNK;

import io.decant.protocol.Report;
import io.decant.protocol.Volume;
import io.decant.worker.io.FileSource;
import io.decant.worker.os.Directory;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.Stat;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Workspace;
import io.decant.worker.status.Progress;
import io.decant.worker.tree.Extents;
import io.decant.worker.tree.TreeReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A volume being cloned. It is only ever opened for reading. */
public final class SourceVolume implements Closeable {
  private final @Nullable Directory root;
  private final @Nullable OpenFile disk;
  private final Offer offer;
  private final String version;

  /** A device has no time of change, so its fingerprint is a checksum of all before the mark. */
  private long checksum;

  public SourceVolume(Volume volume) throws IOException {
    if (volume.block()) {
      root = null;
      disk = TreeReader.readable("the device", () -> OpenFile.forReading(volume.path()));
      disk.bypassCache(disk.size() % Memory.PAGE == 0);
      offer = new Offer(disk.size(), true, null);
      version = "";
      return;
    }
    Directory opened = TreeReader.readable("the root", () -> Directory.at(volume.path()));
    root = opened;
    Stat stat =
        TreeReader.<@Nullable Stat>readable("the root", () -> opened.find(Volume.DISK_FILE));
    if (stat == null || stat.type() != Stat.REGULAR) {
      disk = null;
      offer = new Offer(Report.UNKNOWN, false, null);
      version = "";
      return;
    }
    disk = TreeReader.readable(Volume.DISK_FILE, () -> opened.read(Volume.DISK_FILE));
    offer = new Offer(stat.size(), holdsOnlyDisk(opened), stat.attributes());
    version = FileSource.versionOf(stat);
  }

  private static boolean holdsOnlyDisk(Directory root) throws IOException {
    var only = new AtomicBoolean(true);
    root.forEach(
        name -> {
          if (!name.equals(Volume.DISK_FILE) && !name.equals(Workspace.LOST_AND_FOUND)) {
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

  /** The target's mark if this disk is unchanged up to it, and otherwise the start. */
  Mark confirm(Mark stored) throws IOException {
    if (stored.position() <= 0 || stored.position() > diskBytes()) {
      return Mark.START;
    }
    if (version.isEmpty()) {
      ByteBuffer buffer = Memory.allocate(CHUNK);
      for (long at = 0; at < stored.position(); at += CHUNK) {
        addToChecksum(at, Extents.read(disk(), at, lengthAt(at), buffer));
      }
    }
    if (fingerprint().equals(stored.fingerprint())) {
      return stored;
    }
    checksum = 0;
    return Mark.START;
  }

  /** Gives every extent from a mark that {@link #confirm} returned. */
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
            if (version.isEmpty() ? addToChecksum(offset, data) : !Memory.isZero(data)) {
              any.set(true);
              output.data(offset, data);
            }
          };
      if (version.isEmpty()) {
        for (long at = start; at < end; at += CHUNK) {
          copy.extent(at, lengthAt(at));
        }
      } else {
        Extents.forEach(disk(), start, end, CHUNK, copy);
      }
      // A file's holes cost nothing to pass again, so they need no checkpoint.
      if (end < diskBytes() && (any.get() || version.isEmpty())) {
        output.mark(new Mark(end, fingerprint()));
      }
    }
  }

  private int lengthAt(long offset) {
    return (int) Math.min(CHUNK, diskBytes() - offset);
  }

  /** False for zeros, which add nothing. */
  private boolean addToChecksum(long offset, ByteBuffer data) {
    if (Memory.isZero(data)) {
      return false;
    }
    var crc = new CRC32C();
    crc.update(data.duplicate());
    checksum = (checksum + offset) * 0x9e37_79b9_7f4a_7c15L + crc.getValue();
    return true;
  }

  private String fingerprint() {
    return version.isEmpty() ? diskBytes() + "#" + Long.toHexString(checksum) : version;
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
