package io.decant.worker.io;

import io.decant.worker.status.Failure;
import java.io.DataInput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Takes each layer's state, from the innermost to the file that is fetched. */
public final class RestartWriter extends DataOutputStream {
  private long fetchFrom;

  RestartWriter(OutputStream out) {
    super(out);
  }

  public void writeSized(byte[] bytes) throws IOException {
    writeInt(bytes.length);
    write(bytes);
  }

  /** Reads what {@link #writeSized} wrote. */
  public static byte[] readSized(DataInput in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > Journal.MAX_BYTES) {
      throw Failure.corrupt("the checkpoint is damaged");
    }
    var bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  void fetchFrom(long offset) {
    fetchFrom = offset;
  }

  long fetchFrom() {
    return fetchFrom;
  }
}
