package io.decant.worker.copy;

import static io.decant.worker.copy.DiskOutput.CHUNK;

import io.decant.worker.io.Digest;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Failure;
import io.decant.worker.tree.Extents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.ObjLongConsumer;

/**
 * The SHA-256, cut to 96 bits, of each block in one window of a file. A CRC would not do, since
 * many blocks on a disk end in their own. A block of zeros has no digest.
 */
final class BlockDigests {
  static final int BLOCK = 4096;
  static final int WINDOW = 32 * Memory.MIB;
  private static final int BLOCKS = WINDOW / BLOCK;

  /** A block's number and its digest. */
  private static final int RECORD_BYTES = 16;

  private final Digest sha256;
  private final ByteBuffer chunk = Memory.allocate(CHUNK);
  private final ByteBuffer encoded = Memory.allocate(BLOCKS * RECORD_BYTES);
  private final BitSet nonZero = new BitSet();
  private final long[] heads = new long[BLOCKS];
  private final int[] tails = new int[BLOCKS];

  BlockDigests() throws Failure {
    sha256 = new Digest("sha256");
  }

  /** Reads the window, and shows each chunk that is not a hole to {@code seen}, with its offset. */
  void read(OpenFile file, long from, long to, ObjLongConsumer<ByteBuffer> seen)
      throws IOException {
    nonZero.clear();
    for (long at = from; at < to; at += CHUNK) {
      long end = Math.min(to, at + CHUNK);
      if (file.nextData(at, end) < end) {
        ByteBuffer data = Extents.read(file, at, (int) (end - at), chunk);
        seen.accept(data, at);
        digest((int) (at - from) / BLOCK, data);
      }
    }
  }

  private void digest(int firstBlock, ByteBuffer data) {
    int length = data.limit();
    for (int at = Memory.firstNonZero(data, 0, length); at < length; ) {
      int start = at - at % BLOCK;
      int end = Math.min(length, start + BLOCK);
      ByteBuffer digest = sha256.ofOnly(data.slice(start, end - start));
      put(firstBlock + start / BLOCK, digest.getLong(0), digest.getInt(Long.BYTES));
      at = Memory.firstNonZero(data, end, length);
    }
  }

  private void put(int block, long head, int tail) {
    nonZero.set(block);
    heads[block] = head;
    tails[block] = tail;
  }

  ByteBuffer encode() {
    encoded.clear();
    nonZero.stream()
        .forEach(block -> encoded.putInt(block).putLong(heads[block]).putInt(tails[block]));
    return encoded.flip();
  }

  void decode(ByteBuffer records) {
    nonZero.clear();
    while (records.hasRemaining()) {
      put(Objects.checkIndex(records.getInt(), BLOCKS), records.getLong(), records.getInt());
    }
  }

  /** The blocks that have data here, and something else in the other. */
  BitSet dataMissingFrom(BlockDigests other) {
    var missing = new BitSet();
    nonZero.stream()
        .filter(
            block ->
                !other.nonZero.get(block)
                    || heads[block] != other.heads[block]
                    || tails[block] != other.tails[block])
        .forEach(missing::set);
    return missing;
  }

  /** The blocks that are zeros here, and have data in the other. */
  BitSet zerosMissingFrom(BlockDigests other) {
    var missing = (BitSet) other.nonZero.clone();
    missing.andNot(nonZero);
    return missing;
  }
}
