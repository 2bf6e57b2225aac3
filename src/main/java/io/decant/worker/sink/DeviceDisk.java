package io.decant.worker.sink;

import static io.decant.worker.os.Memory.MIB;
import static io.decant.worker.os.Memory.PAGE;

import io.decant.protocol.Target;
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
 * bytes from there on wait in memory and are written last, over it.
 */
final class DeviceDisk implements Disk {
  private final Target target;
  private final OpenFile device;
  private final long size;
  private final long tailStart;
  private final ByteBuffer tail;
  private final PageWriter writer;
  private final ByteBuffer chunk = Memory.allocate(MIB);
  private Checkpoint stored;
  private long zeroedTo;

  DeviceDisk(Target target) throws IOException {
    this.target = target;
    this.device = open(target.volume().path());
    try {
      this.size = device.size();
      if (size < PAGE) {
        throw Failure.tooSmall("at least " + PAGE, size);
      }
      this.tailStart = Memory.alignDown(size, PAGE) - PAGE;
      this.tail = Memory.allocate((int) (size - tailStart));
      this.writer = new PageWriter(device);
      Optional<Checkpoint> own = Checkpoint.decode(read(tailStart, PAGE), target.transferId());
      if (own.isEmpty() && !target.replace()) {
        refuseIfInUse();
      }
      this.stored = own.orElse(Checkpoint.START);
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

  private void refuseIfInUse() throws IOException {
    Optional<String> found =
        Signatures.find(read(0, (int) Math.min(Signatures.SPAN, tailStart + PAGE)));
    if (found.isPresent()) {
      throw Failure.permanent(
          "TargetNotEmpty",
          "the device already holds " + found.get() + ", and replacing it was not asked for");
    }
  }

  private ByteBuffer read(long offset, int length) throws IOException {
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
  public void begin(boolean resume) throws IOException {
    Memory.zero(tail.clear());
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
    } else if (device.punch(0, tailStart)) {
      zeroedTo = tailStart;
    } else {
      // An older disk's backup partition table would otherwise outlive a smaller image.
      scrub(Math.max(0, tailStart - MIB), tailStart);
    }
  }

  @Override
  public void reserve(long bytes) throws IOException {
    require(bytes);
    long end = Math.min(Memory.alignUp(bytes, MIB), tailStart);
    if (end > zeroedTo) {
      scrub(zeroedTo, end);
      zeroedTo = end;
    }
  }

  /** Zeroes only what is not zero already, so that a thin device stays thin. */
  private void scrub(long from, long to) throws IOException {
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
    int before = Math.clamp(tailStart - offset, 0, data.remaining());
    writer.write(offset, data.slice(data.position(), before));
    if (before < data.remaining()) {
      int at = (int) (offset + before - tailStart);
      tail.put(at, data, data.position() + before, data.remaining() - before);
    }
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
    device.sync();
    stored = checkpoint.withZeroedTo(zeroedTo);
    writer.writePages(tailStart, stored.encode(target.transferId()));
    device.sync();
  }

  @Override
  public void commit(long bytes, Stat.@Nullable Attributes attributes, boolean withOwner)
      throws IOException {
    reserve(bytes);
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
