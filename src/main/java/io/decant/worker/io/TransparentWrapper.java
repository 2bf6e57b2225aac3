package io.decant.worker.io;

import java.io.DataInput;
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

  @Override
  public boolean saveRestart(long offset, RestartWriter out) throws IOException {
    return inner.saveRestart(offset, out);
  }

  @Override
  protected long restore(long offset, DataInput in) throws IOException {
    inner.restartAt(offset, in);
    return offset;
  }

  @Override
  public boolean readAhead(long offset, ByteBuffer into) throws IOException {
    return inner.readAhead(offset, into);
  }
}
