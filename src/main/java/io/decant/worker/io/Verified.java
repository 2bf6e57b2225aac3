package io.decant.worker.io;

import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Checks a whole file against its checksum when it is finished. It is read as a stream, so that the
 * bytes which were used are the bytes which were checked.
 */
public final class Verified extends Wrapper {
  private final Checksum expected;
  private final String subject;
  private final Digest digest;
  private long digested;
  private boolean resumed;

  public Verified(ByteSource inner, Checksum expected, String subject) throws Failure {
    super(inner);
    this.expected = expected;
    this.subject = subject;
    this.digest = new Digest(expected.algorithm());
  }

  /** What {@link #resume} needs. */
  public String state() {
    return digested + " " + digest.save();
  }

  /** Goes on from an earlier attempt, whose part of the file is trusted if it is read again. */
  public void resume(String state) {
    int space = state.indexOf(' ');
    digested = Long.parseLong(state.substring(0, space));
    digest.restore(state.substring(space + 1), digested);
    resumed = true;
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    while (digested < offset) {
      ByteBuffer skipped = discarded(offset - digested);
      if (readAt(digested, skipped) < 0) {
        return -1;
      }
    }
    int start = into.position();
    inner.seek(offset);
    int count = inner.read(into);
    if (offset + count > digested) {
      int known = (int) (digested - offset);
      digest.update(into.slice(start + known, count - known));
      digested = offset + count;
    }
    return count;
  }

  @Override
  public long size() {
    return inner.size();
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
    expected.verify(subject, digest.finish());
    super.finish();
  }
}
