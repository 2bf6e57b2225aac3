package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An archive's regular files, in the order in which they are stored. */
interface Archive extends Closeable {
  /** A file whose content can be read until the next one is asked for. It needs no closing. */
  record Member(String name, ByteSource content) {}

  /** Null at the end. */
  @Nullable Member nextFile() throws IOException;

  /** Leaves the archive's own file open. */
  @Override
  default void close() throws IOException {}
}
