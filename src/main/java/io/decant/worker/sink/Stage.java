package io.decant.worker.sink;

import io.decant.worker.os.Directory;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A private directory where a payload is built, and from which it is moved into place whole. */
public interface Stage extends Closeable {
  /** The subdirectory of the work directory that holds the payload. */
  String PAYLOAD = "payload";

  /** The file of the work directory that says how far a disk has got. */
  String CHECKPOINT = "checkpoint";

  /** Whether an earlier worker of this attempt is known to have succeeded. */
  boolean isFilled();

  /** The work directory that an earlier worker of this attempt left. The stage closes it. */
  @Nullable Directory earlierWork();

  /** Makes or reopens the work directory, with {@link #PAYLOAD} inside. The stage closes it. */
  Directory begin() throws IOException;

  /** Stores the claim's labels, for a worker that finds the volume filled. */
  void keepLabels(Map<String, String> labels);

  /** Moves the synced payload into place and removes the work directory. */
  void publish() throws IOException;
}
