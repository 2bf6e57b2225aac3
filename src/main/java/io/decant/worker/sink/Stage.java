package io.decant.worker.sink;

import io.decant.worker.os.Directory;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A private directory where a payload is built, and from which it is moved into place whole. */
public interface Stage extends Closeable {
  /** The subdirectory of the work directory that holds the payload. */
  String PAYLOAD = "payload";

  /** Whether an earlier attempt at this transfer is known to have succeeded. */
  boolean isFilled();

  /** The work directory that an earlier attempt left. The stage closes it. */
  @Nullable Directory earlierWork();

  /** Makes or reopens the work directory, with {@link #PAYLOAD} inside. The stage closes it. */
  Directory begin() throws IOException;

  /** Moves the synced payload into place and removes the work directory. */
  void publish() throws IOException;
}
