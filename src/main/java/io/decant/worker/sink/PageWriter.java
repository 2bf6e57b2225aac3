package io.decant.worker.sink;

import static io.decant.worker.os.Memory.PAGE;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Writes to storage that already reads as zero: skips the zeros, and reads back all the rest.
 *
 * <p>It bypasses the page cache. That takes a tenth of the CPU time, leaves no dirty pages to count
 * against the memory limit, and makes the read-back come from the storage.
 */
final class PageWriter {
  /** A shorter run of zeros costs more as a split write than it saves as a hole. */
  private static final int MIN_HOLE = 32 << 10;

  private static final int MAX_WRITE = Memory.MIB;
  private static final ThreadLocal<ByteBuffer> READ_BACK =
      ThreadLocal.withInitial(() -> Memory.allocate(MAX_WRITE));
  private static final ThreadLocal<ByteBuffer> REALIGNED =
      ThreadLocal.withInitial(() -> Memory.allocate(MAX_WRITE));

  private final OpenFile file;
  private final boolean direct;
  private final ByteBuffer sharedPage = Memory.allocate(PAGE);

  PageWriter(OpenFile file) {
    this.file = file;
    this.direct = file.bypassCache(true);
  }

  /** Threads may write at once, so long as their ranges do not overlap. */
  void write(long offset, ByteBuffer data) throws IOException {
    int length = data.remaining();
    int head = (int) Math.min(length, Memory.alignUp(offset, PAGE) - offset);
    int body = (int) Memory.alignDown(length - head, PAGE);
    int at = data.position();
    writePartOfPage(offset, data.slice(at, head));
    writeNonZeroRuns(offset + head, data.slice(at + head, body));
    writePartOfPage(offset + head + body, data.slice(at + head + body, length - head - body));
  }

  private void writePartOfPage(long offset, ByteBuffer part) throws IOException {
    if (Memory.isZero(part)) {
      return;
    }
    long start = Memory.alignDown(offset, PAGE);
    synchronized (sharedPage) {
      file.read(sharedPage.clear(), start);
      sharedPage.clear().put((int) (offset - start), part, 0, part.remaining());
      writePages(start, sharedPage);
    }
  }

  private void writeNonZeroRuns(long offset, ByteBuffer pages) throws IOException {
    int length = pages.remaining();
    int start = nextDataPage(pages, 0);
    while (start < length) {
      int end = start + PAGE;
      int next = nextDataPage(pages, end);
      while (next < length && next - end < MIN_HOLE && next - start < MAX_WRITE) {
        end = next + PAGE;
        next = nextDataPage(pages, end);
      }
      writePages(offset + start, pages.slice(start, end - start));
      start = next;
    }
  }

  private static int nextDataPage(ByteBuffer pages, int from) {
    return (int) Memory.alignDown(Memory.firstNonZero(pages, from, pages.limit()), PAGE);
  }

  /** Writes up to 1 MiB of whole pages, zeros and all. */
  void writePages(long offset, ByteBuffer pages) throws IOException {
    int length = pages.remaining();
    ByteBuffer aligned =
        Memory.address(pages) % PAGE == 0
            ? pages
            : REALIGNED.get().clear().put(pages.duplicate()).flip();
    file.write(aligned, offset);
    if (!direct) {
      file.evict(offset, length);
    }
    ByteBuffer stored = READ_BACK.get().clear().limit(length);
    file.read(stored, offset);
    int differs = stored.flip().mismatch(aligned);
    if (differs >= 0) {
      throw Failure.retry(
          "VerifyFailed",
          "%s did not keep what was written at byte %d"
              .formatted(Names.display(file.name()), offset + differs));
    }
  }

  /** Writes zeros over whole pages, so that they are allocated. */
  void writeZeros(long from, long to) throws IOException {
    ByteBuffer zeros = Memory.allocate(MAX_WRITE);
    for (long at = from; at < to; at += MAX_WRITE) {
      writePages(at, zeros.slice(0, (int) Math.min(MAX_WRITE, to - at)));
    }
  }
}
