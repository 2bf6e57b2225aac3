package io.decant.worker.io;

import java.io.IOException;

/** A source made from another, which it finishes and closes with itself. */
public abstract class Wrapper extends ByteSource {
  protected final ByteSource inner;

  protected Wrapper(ByteSource inner) {
    this.inner = inner;
  }

  @Override
  public void finish() throws IOException {
    inner.finish();
  }

  @Override
  public void close() throws IOException {
    inner.close();
  }
}
