package io.decant.worker.io;

import io.decant.worker.status.Progress;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Counts the bytes fetched as the job's progress. */
public final class Metered extends TransparentWrapper {
  private final Progress progress;

  public Metered(ByteSource inner, Progress progress) {
    super(inner);
    this.progress = progress;
    progress.jumpTo(0);
    progress.total(inner.size());
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    int count = super.readAt(offset, into);
    progress.advance(Math.max(0, count));
    return count;
  }

  @Override
  public boolean saveRestart(long offset, RestartWriter out) throws IOException {
    out.fetchFrom(offset);
    return super.saveRestart(offset, out);
  }
}
