package io.decant.worker.copy;

import static io.decant.worker.copy.DiskOutput.CHUNK;

import io.decant.worker.io.Lanes;
import io.decant.worker.io.Mixer;
import io.decant.worker.os.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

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

  void add(long offset, ByteBuffer chunk) {
    if (!Memory.isZero(chunk)) {
      sum.addAndGet(Mixer.mix(Mixer.mix(offset) + Mixer.checksum(chunk)));
    }
  }

  long value() {
    return sum.get();
  }
}
