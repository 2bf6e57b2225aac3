package io.decant.worker.io;

import io.decant.worker.os.OpenFile;
import io.decant.worker.os.Stat;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A local file or device. */
public final class FileSource extends Source {
  private final OpenFile file;
  private final long size;
  private final String version;

  public FileSource(OpenFile file) throws IOException {
    this.file = file;
    this.size = file.size();
    this.version = versionOf(file.stat());
  }

  /** Empty for a device, whose times say nothing about its content. */
  public static String versionOf(Stat stat) {
    Stat.Attributes times = stat.attributes();
    return stat.type() == Stat.REGULAR
        ? stat.size() + "@" + times.modifiedSeconds() + "." + times.modifiedNanos()
        : "";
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
