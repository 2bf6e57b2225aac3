package io.decant.worker.io;

import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.TreeMap;

/** Checks a whole file against its checksum when it is finished. */
public final class Verified extends Digested {
  private static final int MAX_READ_AHEAD = 8 * Memory.MIB;

  private final Checksum expected;
  private final String subject;

  /** What was fetched out of turn, by offset. The stream must bring the same bytes. */
  private final TreeMap<Long, ByteBuffer> readAhead = new TreeMap<>();

  private long readAheadBytes;
  private boolean resumed;

  public Verified(ByteSource inner, Checksum expected, String subject) throws Failure {
    super(inner, List.of(expected.algorithm()));
    this.expected = expected;
    this.subject = subject;
  }

  /** What {@link #resume} needs. */
  public String state() {
    return digested() + " " + states().getFirst();
  }

  /** Goes on by ranges from an earlier attempt, whose part of the file is trusted if read again. */
  public void resume(String state) {
    int space = state.indexOf(' ');
    setStates(Long.parseLong(state.substring(0, space)), List.of(state.substring(space + 1)));
    resumed = true;
  }

  @Override
  public boolean readAhead(long offset, ByteBuffer into) throws IOException {
    if (!inner.seekable()
        || offset < digested()
        || readAhead.containsKey(offset)
        || readAheadBytes + into.remaining() > MAX_READ_AHEAD) {
      return false;
    }
    int start = into.position();
    inner.seek(offset);
    int count = inner.fill(into);
    readAhead.put(offset, ByteBuffer.allocate(count).put(0, into, start, count));
    readAheadBytes += count;
    return true;
  }

  @Override
  protected synchronized void digest(ByteBuffer bytes) throws Failure {
    long start = digested();
    long end = start + bytes.remaining();
    for (var early : readAhead.headMap(end).entrySet()) {
      long at = early.getKey();
      long earlyEnd = at + early.getValue().limit();
      long from = Math.max(start, at);
      int length = (int) (Math.min(end, earlyEnd) - from);
      if (!early
          .getValue()
          .slice((int) (from - at), length)
          .equals(bytes.slice((int) (from - start), length))) {
        throw Failure.startAgain(subject + " changed while it was being read");
      }
    }
    readAhead
        .headMap(end)
        .entrySet()
        .removeIf(early -> early.getKey() + early.getValue().limit() <= end);
    super.digest(bytes);
  }

  @Override
  public boolean seekable() {
    return resumed;
  }

  @Override
  public String version() {
    return inner.version().isEmpty() ? "" : inner.version() + " " + expected;
  }

  @Override
  public void finish() throws IOException {
    readAt(Long.MAX_VALUE, discarded(1));
    expected.verify(subject, value(expected.algorithm()).orElseThrow());
    super.finish();
  }
}
