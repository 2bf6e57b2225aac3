package io.decant.upload;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/**
 * Sends many TLS records in one system call. The JDK makes one for each, which slows an upload by a
 * quarter.
 */
final class BatchingSocket extends Socket {
  private final int capacity;
  private volatile boolean batching;
  private @Nullable OutputStream output;

  BatchingSocket(int capacity) {
    super(Proxy.NO_PROXY);
    this.capacity = capacity;
  }

  /** Writes to a stream that is layered over this socket, and sends what came of it together. */
  void sendThrough(OutputStream layered, byte[] bytes, int length) throws IOException {
    batching = true;
    try {
      layered.write(bytes, 0, length);
    } finally {
      batching = false;
    }
    getOutputStream().flush();
  }

  @Override
  public synchronized OutputStream getOutputStream() throws IOException {
    if (output == null) {
      output =
          new BufferedOutputStream(super.getOutputStream(), capacity) {
            @Override
            public synchronized void flush() throws IOException {
              if (!batching) {
                super.flush();
              }
            }
          };
    }
    return output;
  }
}
