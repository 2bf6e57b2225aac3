package io.decant.worker.format;

import io.decant.worker.io.ByteSource;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/** A disk image whose header has been read. */
public interface Format extends Closeable {
  /** A name for people. */
  String name();

  /** The disk's size, or {@link ByteSource#UNKNOWN} if only reading it all will tell. */
  long virtualSize();

  /** Equal between attempts only if {@link #write} may resume; see {@link ByteSource#version}. */
  String version();

  /** Writes the disk's extents and returns its size. */
  long write(Disk disk, Checkpoints checkpoints) throws IOException;

  /** What the user should know of the disk that {@link #write} has made. */
  default Optional<String> doubt(Disk disk) throws IOException {
    return Optional.empty();
  }

  /** The disk's size, however much reading that takes. */
  default long measure() throws IOException {
    return virtualSize();
  }

  @Override
  default void close() throws IOException {}
}
