package io.decant.worker.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Report;
import io.decant.protocol.UploadWire;
import io.decant.protocol.Wire;
import io.decant.worker.copy.TlsSession;
import io.decant.worker.io.ByteSource;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;

/** One upload's bytes. They end only where the proxy says that the client's did. */
final class Body extends ByteSource {
  /** Longer than the proxy bears with a silent client, so that the proxy is the one to give up. */
  private static final Duration SILENCE = Duration.ofMinutes(2);

  private static final Duration PARTING = Duration.ofSeconds(2);

  private final TlsSession session;
  private final long size;
  private final long estimate;
  private final Progress progress;
  private final ByteBuffer length = Memory.allocate(Integer.BYTES).order(ByteOrder.BIG_ENDIAN);
  private int leftInFrame;
  private boolean ended;

  /** A thread that reads ahead may outlast its attempt, and must not touch a freed session. */
  private boolean answered;

  Body(TlsSession session, long size, long estimate, Progress progress) {
    this.session = session;
    this.size = size;
    this.estimate = estimate;
    this.progress = progress;
  }

  void accept() throws IOException {
    session.timeOutAfter(SILENCE);
    say(UploadWire.READY);
  }

  void say(byte... bytes) throws IOException {
    session.write(Memory.allocate(bytes.length).put(bytes).flip());
    session.flush();
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  protected synchronized int readAt(long offset, ByteBuffer into) throws IOException {
    if (answered) {
      throw new ClosedChannelException();
    }
    if (offset == 0) {
      progress.total(estimate);
    }
    try {
      if (leftInFrame == 0 && !ended) {
        session.read(length.clear());
        leftInFrame = length.getInt(0);
        ended = leftInFrame == 0;
      }
      if (ended) {
        return -1;
      }
      int count = Math.min(leftInFrame, into.remaining());
      session.read(into.slice(into.position(), count));
      into.position(into.position() + count);
      leftInFrame -= count;
      return count;
    } catch (Failure broken) {
      throw Failure.retry("UploadInterrupted", "the upload was cut off after " + offset + " bytes");
    }
  }

  /** An image may be complete before its file is, but only a whole upload counts. */
  @Override
  public void finish() throws IOException {
    drain();
  }

  /** Gives the verdict, if the proxy is still there to hear it, and hangs up. */
  synchronized void answer(Report verdict) {
    answered = true;
    try (session) {
      session.timeOutAfter(PARTING);
      say((Wire.encode(verdict) + "\n").getBytes(UTF_8));
      // Closing with unread input would reset the connection, and might lose the verdict.
      for (ByteBuffer unread = Memory.allocate(64 << 10); !ended; ) {
        session.read(unread.clear());
      }
    } catch (IOException gone) {
      Log.info("The proxy has hung up.");
    }
  }
}
