package io.decant.worker.io;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A wrapper that shows the same bytes at the same offsets. */
public abstract class TransparentWrapper extends Wrapper {
  protected TransparentWrapper(ByteSource inner) {
    super(inner);
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    inner.seek(offset);
    return inner.read(into);
  }

  @Override
  public long size() {
    return inner.size();
  }

  @Override
  public boolean seekable() {
    return inner.seekable();
  }

  @Override
  public String version() {
    return inner.version();
  }
}
