package io.decant.worker.sink;

import static io.decant.worker.os.Memory.MIB;
import static io.decant.worker.os.Memory.PAGE;

import io.decant.worker.io.Mixer;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.Stat;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A device that holds data, and is open only for reading. A device has no room for a receipt, so
 * this is how finished work is recognised: it commits only if it already is the image, then zeros.
 *
 * <p>Extents come in any order, and holes do not come at all. So each extent is compared as it
 * comes, and at the end the device must have no other sector that is not zero.
 */
final class ComparedDisk implements Disk {
  private static final int SECTOR = 512;
  private static final ThreadLocal<ByteBuffer> STORED =
      ThreadLocal.withInitial(() -> Memory.allocate(MIB + 2 * PAGE));

  private final OpenFile device;
  private final long size;
  private final String content;
  private Sectors matched = new Sectors();

  /** A set of sectors that are not zero, in constant memory. */
  private static final class Sectors {
    private final LongAdder count = new LongAdder();
    private final LongAdder sum = new LongAdder();

    void addFrom(long offset, ByteBuffer data) {
      int at = Memory.firstNonZero(data, 0, data.limit());
      while (at < data.limit()) {
        count.increment();
        sum.add(Mixer.mix((offset + at) / SECTOR));
        at = Memory.firstNonZero(data, (at / SECTOR + 1) * SECTOR, data.limit());
      }
    }
  }

  /** {@code content} names what the device's signature says it holds. */
  ComparedDisk(String path, long size, String content) throws IOException {
    this.device = OpenFile.forReading(path);
    this.size = size;
    this.content = content;
    device.bypassCache(true);
  }

  private Failure difference() {
    return Failure.notEmpty(
        "the device already holds " + content + ", and replacing it was not asked for");
  }

  @Override
  public long capacity() {
    return size;
  }

  @Override
  public void require(long bytes) throws Failure {
    if (bytes > size) {
      throw difference();
    }
  }

  @Override
  public boolean isFilled() {
    return false;
  }

  @Override
  public Checkpoint stored() {
    return Checkpoint.START;
  }

  @Override
  public void begin(boolean resume) {
    matched = new Sectors();
  }

  @Override
  public void reserve(long bytes) throws Failure {
    require(bytes);
  }

  @Override
  public void write(long offset, ByteBuffer data) throws IOException {
    for (int at = 0; at < data.remaining(); at += MIB) {
      compare(offset + at, data.slice(data.position() + at, Math.min(MIB, data.remaining() - at)));
    }
  }

  /** Extents begin on a sector, and only a disk's last one ends inside one. */
  private void compare(long offset, ByteBuffer expected) throws IOException {
    int length = expected.limit();
    int padded = (int) Memory.alignUp(length, SECTOR);
    ByteBuffer stored = bytesAt(offset, padded);
    if (offset % SECTOR != 0
        || stored.limit() < length
        || !stored.slice(0, length).equals(expected)
        || !Memory.isZero(stored.position(length))) {
      throw difference();
    }
    matched.addFrom(offset, expected);
  }

  /** Direct reads must be of whole pages. */
  private ByteBuffer bytesAt(long offset, int length) throws IOException {
    int skipped = (int) (offset % PAGE);
    ByteBuffer pages = STORED.get().clear().limit((int) Memory.alignUp(skipped + length, PAGE));
    int count = device.read(pages, offset - skipped);
    return pages.slice(skipped, Math.clamp(count - skipped, 0, length));
  }

  @Override
  public void read(long offset, ByteBuffer into) throws IOException {
    device.read(into, offset);
  }

  @Override
  public boolean reflink(OpenFile source) {
    return false;
  }

  @Override
  public long volatileFrom() {
    return 0;
  }

  /** A comparison leaves no trace, so it never resumes. */
  @Override
  public void save(Checkpoint checkpoint) {}

  @Override
  public void commit(long bytes, Stat.@Nullable Attributes attributes, boolean withOwner)
      throws IOException {
    require(bytes);
    var present = new Sectors();
    for (long at = 0; at < size; at += MIB) {
      present.addFrom(at, bytesAt(at, MIB));
      if (present.count.sum() > matched.count.sum()) {
        throw difference();
      }
    }
    if (present.sum.sum() != matched.sum.sum()) {
      throw difference();
    }
    // The worker that wrote it may have been killed before its last sync.
    device.sync();
  }

  @Override
  public void close() throws IOException {
    device.close();
  }
}
