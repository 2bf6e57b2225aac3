package io.decant.worker.copy;

import static io.decant.worker.copy.BlockDigests.BLOCK;
import static io.decant.worker.copy.BlockDigests.WINDOW;
import static io.decant.worker.copy.DiskOutput.CHUNK;

import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import io.decant.worker.tree.Extents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.ObjLongConsumer;

/** Sends the blocks in which a file differs from the copy that a {@link ChangeReceiver} has. */
final class ChangeSender {
  private final Link link;
  private final Progress progress;
  private final BlockDigests own;
  private final BlockDigests theirs;
  private final ByteBuffer chunk = Memory.allocate(CHUNK);
  private long sentBytes;

  ChangeSender(Link link, Progress progress) throws Failure {
    this.link = link;
    this.progress = progress;
    this.own = new BlockDigests();
    this.theirs = new BlockDigests();
  }

  long sentBytes() {
    return sentBytes;
  }

  /** {@code seen} is shown all of the file's data once, with its offsets. */
  void send(OpenFile file, long size, ObjLongConsumer<ByteBuffer> seen) throws IOException {
    for (long from = 0; from < size; from += WINDOW) {
      long to = Math.min(size, from + WINDOW);
      // So that both ends read their window at the same time.
      link.flush();
      own.read(file, from, to, seen);
      theirs.decode(link.receive().expect(Link.Signal.DIGESTS).payload());
      forEachRun(
          own.dataMissingFrom(theirs),
          from,
          to,
          (offset, length) -> {
            link.send(Link.Signal.DATA, offset, Extents.read(file, offset, length, chunk));
            sentBytes += length;
          });
      forEachRun(
          own.zerosMissingFrom(theirs),
          from,
          to,
          (offset, length) ->
              link.send(Link.Signal.ZEROS, offset, chunk.clear().putInt(length).flip()));
      link.send(Link.Signal.END_OF_WINDOW, to);
      progress.advance(to - from);
    }
  }

  private static void forEachRun(BitSet blocks, long from, long to, Extents.Visitor visitor)
      throws IOException {
    for (int first = blocks.nextSetBit(0); first >= 0; ) {
      int end = Math.min(blocks.nextClearBit(first), first + CHUNK / BLOCK);
      long offset = from + (long) first * BLOCK;
      visitor.extent(offset, (int) (Math.min(to, from + (long) end * BLOCK) - offset));
      first = blocks.nextSetBit(end);
    }
  }
}
