package io.decant.worker.copy;

import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.io.Lanes;
import io.decant.worker.os.OpenFile;
import io.decant.worker.sink.Checkpoint;
import io.decant.worker.sink.Disk;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The target's side of a disk's copy. */
final class DiskClone implements DiskOutput, Closeable {
  private final Disk disk;
  private final Offer offer;
  private final Progress progress;
  private final Lanes lanes = new Lanes(CHUNK);

  DiskClone(Target target, Offer offer, Progress progress) throws IOException {
    if (!offer.hasDisk()) {
      throw Failure.permanent(
          "NoDisk", "the source has no file " + Volume.DISK_FILE + " to copy to a Block volume");
    }
    if (!offer.onlyDisk()) {
      progress.warn(
          "FilesNotCopied",
          "The source has files beside "
              + Volume.DISK_FILE
              + ", which a Block volume cannot take.");
    }
    this.disk = Disk.forClone(target);
    this.offer = offer;
    this.progress = progress;
    progress.total(offer.diskBytes());
    progress.virtualSize(offer.diskBytes());
  }

  /** Whether a source goes to this target as a disk, and not as a tree. */
  static boolean suits(Offer offer, Target target) {
    return offer.onlyDisk() || target.volume().block();
  }

  /** Gives this clone the source's extents from a mark on, and fails if the source changed. */
  interface Feed {
    void from(Mark mark) throws IOException;
  }

  /** Copies what an earlier worker did not, and commits the disk. */
  void fill(Feed feed, boolean withOwner) throws IOException {
    if (disk.isFilled()) {
      return;
    }
    disk.require(offer.diskBytes());
    try {
      feed.from(begin());
    } catch (Failure failure) {
      if (failure.isCloneSourceChanged()) {
        lanes.await();
        disk.abandon();
      }
      throw failure;
    }
    lanes.await();
    disk.commit(offer.diskBytes(), offer.attributes(), withOwner);
  }

  private Mark begin() throws IOException {
    var stored = new Mark(disk.stored().position(), disk.stored().source());
    long position = stored.position();
    boolean resume = position > 0 && position % CHUNK == 0 && position <= disk.capacity();
    disk.begin(resume);
    if (!resume) {
      return Mark.START;
    }
    progress.jumpTo(position);
    progress.notice("Resumed", "Resuming from byte " + position);
    if (stored.hasChecksum() || stored.hasVersion()) {
      return stored;
    }
    // The first release's marks miss some writes, so the copied bytes must speak for themselves.
    disk.reserve(position);
    return Mark.of(position, DiskChecksum.of(disk::read, position));
  }

  boolean reflink(OpenFile source) {
    return disk.reflink(source);
  }

  @Override
  public ByteBuffer buffer() {
    return lanes.buffer();
  }

  @Override
  public void data(long offset, ByteBuffer data) throws IOException {
    if (offset < 0 || offset > offer.diskBytes() - data.remaining()) {
      throw Failure.retry("ProtocolError", "the source sent data beyond its disk");
    }
    disk.reserve(offset + data.remaining());
    lanes.submit(filled -> disk.write(offset, filled));
  }

  @Override
  public void mark(Mark mark) throws IOException {
    if (mark.position() <= disk.volatileFrom()) {
      lanes.await();
      disk.save(new Checkpoint(mark.fingerprint(), mark.position(), mark.position(), 0, ""));
    }
  }

  @Override
  public void close() throws IOException {
    lanes.close();
    disk.close();
  }
}
