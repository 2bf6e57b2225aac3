package io.decant.worker.copy;

import static io.decant.worker.copy.DiskOutput.CHUNK;

import io.decant.worker.io.Lanes;
import io.decant.worker.io.Mixer;
import io.decant.worker.os.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** A checksum of a disk's chunks, taken in any order. It resists accidents, not attacks. */
final class DiskChecksum {
  private final AtomicLong sum = new AtomicLong();

  /** Fills the buffer up to its limit with the bytes at an offset. Threads call it at once. */
  interface Reader {
    void read(long offset, ByteBuffer into) throws IOException;
  }

  /** Of the first {@code length} bytes. */
  static DiskChecksum of(Reader disk, long length) throws IOException {
    var checksum = new DiskChecksum();
    try (var lanes = new Lanes(CHUNK)) {
      for (long at = 0; at < length; at += CHUNK) {
        long offset = at;
        lanes.submit(
            buffer -> {
              disk.read(offset, buffer.clear().limit((int) Math.min(CHUNK, length - offset)));
              checksum.add(offset, buffer.rewind());
            });
      }
      lanes.await();
    }
    return checksum;
  }

  /** Takes two CRCs: a block that ends in its own CRC-32C, as ext4's do, never changes that one. */
  void add(long offset, ByteBuffer chunk) {
    if (!Memory.isZero(chunk)) {
      var first = new CRC32C();
      var second = new CRC32();
      first.update(chunk.duplicate());
      second.update(chunk.duplicate());
      sum.addAndGet(Mixer.mix(Mixer.mix(offset) + (first.getValue() << 32 | second.getValue())));
    }
  }

  long value() {
    return sum.get();
  }
}
