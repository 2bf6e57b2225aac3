package io.decant.worker.io;

import io.decant.worker.os.OpenFile;
import io.decant.worker.os.Stat;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A local file or device. */
public final class FileSource extends ByteSource {
  private final OpenFile file;
  private final long size;
  private final String version;

  public FileSource(OpenFile file) throws IOException {
    this.file = file;
    this.size = file.size();
    Stat stat = file.stat();
    // A device's times say nothing about its content.
    this.version = stat.type() == Stat.REGULAR ? stat.version() : "";
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    int count = offset < size ? file.read(into, offset) : 0;
    return count == 0 ? -1 : count;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean seekable() {
    return true;
  }

  @Override
  public String version() {
    return version;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
