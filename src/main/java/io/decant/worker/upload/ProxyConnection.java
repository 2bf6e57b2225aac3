package io.decant.worker.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Json;
import io.decant.protocol.Report;
import io.decant.protocol.UploadWire;
import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.protocol.Wire;
import io.decant.worker.copy.TlsSession;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Log;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;

/** One request of a client, as the proxy passes it on. */
final class ProxyConnection {
  /** Longer than the proxy bears with a silent client, so that the proxy is the one to give up. */
  private static final Duration SILENCE = Duration.ofMinutes(2);

  private static final Duration PARTING = Duration.ofSeconds(2);
  private static final int MAX_DESCRIPTION = 2048;

  private final TlsSession session;
  private final ByteBuffer length = Memory.allocate(Integer.BYTES).order(ByteOrder.BIG_ENDIAN);
  private final Part part;
  private final boolean described;
  private int leftInFrame;
  private boolean ended;

  /** Goes on after the password and the two sizes. */
  ProxyConnection(TlsSession session, long size, long estimate) throws IOException {
    this.session = session;
    this.described = size == UploadWire.DESCRIBED;
    if (described) {
      say(UploadWire.DESCRIBE);
      session.read(length.clear());
      ByteBuffer text = Memory.allocate(Math.clamp(length.getInt(0), 0, MAX_DESCRIPTION));
      session.read(text);
      this.part = Json.read(UTF_8.decode(text.flip()).toString(), Part.class);
    } else {
      this.part = Part.whole(size, estimate);
    }
  }

  Part part() {
    return part;
  }

  /** Gives the second step of {@link UploadWire}, and hangs up unless that is READY. */
  void respond(byte response, Position position) {
    try {
      session.timeOutAfter(SILENCE);
      if (described) {
        say((Json.write(position) + "\n").getBytes(UTF_8));
      }
      say(response);
    } catch (IOException gone) {
      // If it was to send something, the next read fails too.
      Log.info("The proxy has hung up.");
    }
    if (response != UploadWire.READY) {
      session.close();
    }
  }

  private void say(byte... bytes) throws IOException {
    session.write(Memory.allocate(bytes.length).put(bytes).flip());
    session.flush();
  }

  /** Returns a count of bytes, {@link UploadWire#END} or {@link UploadWire#PAUSE}. */
  int read(ByteBuffer into) throws IOException {
    if (leftInFrame == 0) {
      session.read(length.clear());
      ended = length.getInt(0) <= 0;
      if (ended) {
        return length.getInt(0);
      }
      leftInFrame = length.getInt(0);
    }
    int count = Math.min(leftInFrame, into.remaining());
    session.read(into.slice(into.position(), count));
    Memory.skip(into, count);
    leftInFrame -= count;
    return count;
  }

  /** Gives the verdict, if the proxy is still there to hear it, and hangs up. */
  void answer(Report verdict) {
    try (session) {
      session.timeOutAfter(PARTING);
      say((Wire.encode(verdict) + "\n").getBytes(UTF_8));
      // Closing with unread input would reset the connection, and might lose the verdict.
      for (ByteBuffer unread = Memory.allocate(ended ? 0 : 64 << 10); !ended; ) {
        session.read(unread.clear());
      }
    } catch (IOException gone) {
      Log.info("The proxy has hung up.");
    }
  }

  void close() {
    session.close();
  }
}
