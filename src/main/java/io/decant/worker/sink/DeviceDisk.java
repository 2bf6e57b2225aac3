package io.decant.worker.sink;

import static io.decant.worker.os.Memory.MIB;
import static io.decant.worker.os.Memory.PAGE;

import io.decant.protocol.Target;
import io.decant.worker.io.Journal;
import io.decant.worker.io.SpareRoom;
import io.decant.worker.os.Descriptor;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Stat;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A disk on a block device. The device's last whole page holds the checkpoint, so the image's own
 * bytes from there on wait in memory and are written last, over it. The state of a stream lies just
 * before that page, until the image needs the place.
 */
final class DeviceDisk implements Disk {
  /** A stream does not tell its length, and clearing it by the megabyte would be slow. */
  private static final int CLEARING_STEP = 16 * MIB;

  private final Target target;
  private final OpenFile device;
  private final long size;
  private final long tailStart;
  private final long stateStart;
  private final ByteBuffer tail;
  private final PageWriter writer;
  private final Optional<String> protectedContent;
  private final ByteBuffer chunk = Memory.allocate(MIB);
  private Checkpoint stored;
  private byte[] storedState;
  private long zeroedTo;
  private boolean holdsState;
  private boolean statePlaceTaken;

  /** A worker that resumed would not know to clear what a spool left. */
  private boolean spooling;

  /** Whether the device holds the beginning of an image that some attempt of this claim wrote. */
  private boolean unfinished;

  /** The device to write; or, if it holds data that must not be replaced, to compare with. */
  static Disk of(Target target) throws IOException {
    var disk = new DeviceDisk(target);
    if (disk.protectedContent.isEmpty()) {
      return disk;
    }
    disk.close();
    return new ComparedDisk(target.volume().path(), disk.size, disk.protectedContent.get());
  }

  private DeviceDisk(Target target) throws IOException {
    this.target = target;
    this.device = open(target.volume().path());
    try {
      this.size = device.size();
      if (size < PAGE) {
        throw Failure.tooSmall("at least ", PAGE, size);
      }
      this.tailStart = Memory.alignDown(size, PAGE) - PAGE;
      this.stateStart = Math.max(0, tailStart - Journal.MAX_BYTES);
      this.tail = Memory.allocate((int) (size - tailStart));
      this.writer = new PageWriter(device);
      ByteBuffer page = bytesAt(tailStart, PAGE);
      Optional<Checkpoint> own = Checkpoint.decode(page, target.transferId());
      this.unfinished = own.isPresent() || Checkpoint.belongsTo(page, target.owner());
      this.protectedContent =
          unfinished || target.replace()
              ? Optional.empty()
              : Signatures.find(bytesAt(0, (int) Math.min(Signatures.SPAN, tailStart + PAGE)));
      this.stored = own.orElse(Checkpoint.START);
      this.storedState = stored.readAttachment(device, stateStart);
    } catch (IOException | RuntimeException e) {
      device.close();
      throw e;
    }
  }

  private static OpenFile open(String path) throws IOException {
    try {
      return OpenFile.forWriting(path);
    } catch (OsError e) {
      if (!e.isDenied()) {
        throw Failure.permanent("InvalidTarget", Failure.describe(e));
      }
      throw Failure.permanent(
          "PermissionDenied",
          ("%s; the worker runs as uid %d, so the node's container runtime needs"
                  + " device_ownership_from_security_context = true")
              .formatted(e.getMessage(), Descriptor.uid()));
    }
  }

  private ByteBuffer bytesAt(long offset, int length) throws IOException {
    ByteBuffer bytes = Memory.allocate(length);
    device.read(bytes, offset);
    return bytes.flip();
  }

  @Override
  public long capacity() {
    return size;
  }

  @Override
  public boolean isFilled() {
    return false;
  }

  @Override
  public Checkpoint stored() {
    return stored;
  }

  @Override
  public byte[] storedState() {
    return storedState;
  }

  @Override
  public void begin(boolean resume) throws IOException {
    Memory.zero(tail.clear());
    holdsState = resume && stored.attachment() != null;
    statePlaceTaken = stateStart == 0;
    zeroedTo = resume ? stored.zeroedTo() : 0;
    if (resume) {
      return;
    }
    save(Checkpoint.START);
    if (target.preallocate()) {
      if (!device.zeroInPlace(0, tailStart)) {
        writer.writeZeros(0, tailStart);
      }
      zeroedTo = tailStart;
    } else if (target.replace() || unfinished) {
      scrub(0, tailStart);
      zeroedTo = tailStart;
    } else {
      // An older disk's backup partition table would otherwise outlive a smaller image.
      scrub(Math.max(0, tailStart - MIB), tailStart);
    }
    unfinished = true;
  }

  /** A new device is left as it is, since reading all of it would take long and find nothing. */
  @Override
  public void blank() throws IOException {
    if (target.replace() || target.preallocate() || unfinished) {
      Disk.super.blank();
    }
  }

  @Override
  public void reserve(long bytes) throws IOException {
    require(bytes);
    long end = Math.min(Memory.alignUp(bytes, CLEARING_STEP), tailStart);
    if (end > zeroedTo) {
      scrub(zeroedTo, end);
      zeroedTo = end;
    }
  }

  /**
   * Punches the range, or else zeroes only what is not zero already, so that a thin device stays
   * thin.
   */
  private void scrub(long from, long to) throws IOException {
    if (device.punch(from, to - from)) {
      return;
    }
    for (long at = from; at < to; at += MIB) {
      device.read(chunk.clear().limit((int) Math.min(MIB, to - at)), at);
      if (!Memory.isZero(chunk.flip())) {
        Memory.zero(chunk);
        writer.writePages(at, chunk);
      }
    }
  }

  @Override
  public void write(long offset, ByteBuffer data) throws IOException {
    if (offset + data.remaining() > stateStart && !Memory.isZero(data)) {
      takeStatePlace();
    }
    int before = Math.clamp(tailStart - offset, 0, data.remaining());
    writer.write(offset, data.slice(data.position(), before));
    if (before < data.remaining()) {
      int at = (int) (offset + before - tailStart);
      tail.put(at, data, data.position() + before, data.remaining() - before);
    }
  }

  private synchronized void takeStatePlace() throws IOException {
    statePlaceTaken = true;
    if (holdsState) {
      clear(stateStart, tailStart);
      holdsState = false;
    }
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
    return tailStart;
  }

  @Override
  public void save(Checkpoint checkpoint) throws IOException {
    if (!spooling) {
      save(checkpoint, target.transferId());
    }
  }

  @Override
  public synchronized void save(Checkpoint checkpoint, byte[] state) throws IOException {
    if (statePlaceTaken || spooling) {
      return;
    }
    holdsState = true;
    // The earlier state is lost with this write, so the long sync comes first.
    device.sync();
    device.write(Checkpoint.pages(state), stateStart);
    save(checkpoint.with(state), target.transferId());
    storedState = state;
  }

  @Override
  public Optional<SpareRoom> spareRoom(long diskBytes) throws IOException {
    long start = Memory.alignUp(diskBytes, MIB);
    if (start >= stateStart) {
      return Optional.empty();
    }
    save(Checkpoint.START);
    spooling = true;
    OpenFile cached = open(target.volume().path());
    SpareRoom.Cleaner cleaner =
        used -> {
          try (cached) {
            cached.evict(0, 0);
          }
          clear(start, start + Memory.alignUp(used, PAGE));
          spooling = false;
        };
    return Optional.of(
        new SpareRoom(cached, start, stateStart - start, zeroedTo >= stateStart, cleaner));
  }

  private void clear(long from, long to) throws IOException {
    if (target.preallocate() || !device.punch(from, to - from)) {
      writer.writeZeros(from, to);
    }
  }

  /** The first release's copies have ids that the claim's next attempt would not recognise. */
  @Override
  public void abandon() throws IOException {
    save(Checkpoint.START, target.owner());
  }

  private void save(Checkpoint checkpoint, String id) throws IOException {
    device.sync();
    stored = checkpoint.withZeroedTo(zeroedTo);
    storedState = new byte[0];
    writer.writePages(tailStart, stored.encode(id));
    device.sync();
  }

  @Override
  public void commit(long bytes, Stat.@Nullable Attributes attributes, boolean withOwner)
      throws IOException {
    require(bytes);
    takeStatePlace();
    reserve(target.replace() ? size : bytes);
    if (tail.capacity() > PAGE) {
      device.bypassCache(false);
      device.write(tail.slice(PAGE, tail.capacity() - PAGE), tailStart + PAGE);
      device.bypassCache(true);
    }
    device.sync();
    writer.writePages(tailStart, tail.slice(0, PAGE));
    device.sync();
  }

  @Override
  public void close() throws IOException {
    device.close();
  }
}
