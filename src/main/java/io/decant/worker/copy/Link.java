package io.decant.worker.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Json;
import io.decant.protocol.Report;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import io.decant.worker.status.RetryPolicy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.CRC32C;

/**
 * Checksummed frames between the two pods of a copy; docs/reference/worker.md lists them. An end
 * that is busy with its volume sends a heartbeat, so silence always means that the link or the
 * other end is gone.
 */
final class Link implements AutoCloseable {
  private static final int HEADER_BYTES = 20;
  private static final int MESSAGE_BYTES = 512 << 10;
  private static final Duration FAREWELL = Duration.ofSeconds(2);

  /** A frame's type goes on the wire as its one letter. */
  enum Signal {
    HEARTBEAT('H'),
    FAILURE('F'),
    OFFER('O'),
    WANT_DISK('W'),
    WANT_TREE('T'),
    WANT_CHANGES('C'),
    DIGESTS('S'),
    ZEROS('Z'),
    END_OF_WINDOW('X'),
    BEGIN('B'),
    DATA('D'),
    MARK('M'),
    ENTRY('N'),
    END('E'),
    DONE('K');

    private final char letter;

    Signal(char letter) {
      this.letter = letter;
    }
  }

  /** {@code payload} is valid until the next frame is received. */
  record Frame(Signal type, long number, ByteBuffer payload) {
    <T extends Record> T as(Class<T> message) {
      return Json.read(UTF_8.decode(payload).toString(), message);
    }

    Frame expect(Signal expected) throws Failure {
      if (type != expected) {
        throw Failure.retry("ProtocolError", "expected " + expected + " but received " + type);
      }
      return this;
    }
  }

  private record Verdict(Report.State state, String reason, String message) {}

  /** One end's part in the copy. */
  interface Conversation {
    void run() throws IOException;
  }

  private static final Signal[] TYPES = Signal.values();

  private final TlsSession session;
  private final ReentrantLock lock = new ReentrantLock();
  private final ByteBuffer headerOut = Memory.allocate(HEADER_BYTES);
  private final ByteBuffer headerIn = Memory.allocate(HEADER_BYTES);
  private final ByteBuffer messageOut = Memory.allocate(MESSAGE_BYTES);
  private final ByteBuffer messageIn = Memory.allocate(MESSAGE_BYTES);
  private final ByteBuffer nothing = Memory.allocate(0);
  private final CRC32C crc = new CRC32C();
  private final Thread heart;
  private boolean usable = true;

  Link(TlsSession session, RetryPolicy retryPolicy) {
    this.session = session;
    Duration beat = retryPolicy.stall().dividedBy(30);
    this.heart = Thread.ofPlatform().daemon().name("heartbeat").start(() -> beatEvery(beat));
  }

  private void beatEvery(Duration beat) {
    try {
      while (true) {
        RetryPolicy.sleep(beat);
        if (lock.tryLock()) {
          try {
            if (usable) {
              write(Signal.HEARTBEAT, 0, nothing);
              session.flush();
            }
          } finally {
            lock.unlock();
          }
        }
      }
    } catch (IOException closedOrBroken) {
      // The main thread meets the same fault, and reports it.
    }
  }

  /** Runs this end's part, and tells the other end if it fails. */
  void hold(Conversation conversation) throws IOException {
    try {
      conversation.run();
    } catch (IOException | RuntimeException e) {
      tell(Failure.of(e));
      throw e;
    }
  }

  private void tell(Failure failure) {
    lock.lock();
    try {
      if (usable) {
        session.timeOutAfter(FAREWELL);
        String message = failure.getMessage();
        String brief = message.substring(0, Math.min(message.length(), 1000));
        send(Signal.FAILURE, new Verdict(failure.state(), failure.reason(), brief));
        // Closing with unread input would reset the connection, and the verdict with it.
        ByteBuffer ignored = Memory.allocate(DiskOutput.CHUNK);
        for (long start = System.nanoTime(); System.nanoTime() - start < FAREWELL.toNanos(); ) {
          receive(ignored);
        }
      }
    } catch (IOException gone) {
      // The other end has heard, or will notice the silence.
    } finally {
      lock.unlock();
    }
  }

  void send(Signal type, long number) throws IOException {
    send(type, number, nothing);
  }

  void send(Signal type, Record message) throws IOException {
    send(type, 0, messageOut.clear().put(Json.write(message).getBytes(UTF_8)).flip());
  }

  /** Queues a frame. Waiting to receive one sends all that is queued. */
  void send(Signal type, long number, ByteBuffer payload) throws IOException {
    lock.lock();
    try {
      write(type, number, payload);
    } catch (IOException broken) {
      throwVerdictIfAny();
      usable = false;
      throw broken;
    } finally {
      lock.unlock();
    }
  }

  void flush() throws IOException {
    lock.lock();
    try {
      session.flush();
    } finally {
      lock.unlock();
    }
  }

  private void write(Signal type, long number, ByteBuffer payload) throws IOException {
    headerOut.clear().putInt(type.letter).putInt(payload.remaining()).putLong(number);
    session.write(headerOut.putInt(checksum(headerOut, payload)).flip());
    session.write(payload);
  }

  private int checksum(ByteBuffer header, ByteBuffer payload) {
    crc.reset();
    crc.update(header.slice(0, HEADER_BYTES - Integer.BYTES));
    crc.update(payload.duplicate());
    return (int) crc.getValue();
  }

  /** For an end that is only sending: takes in heartbeats, and throws the other end's failure. */
  void throwVerdictIfAny() throws IOException {
    lock.lock();
    try {
      while (session.hasInput()) {
        readFrame(messageIn).expect(Signal.HEARTBEAT);
      }
    } finally {
      lock.unlock();
    }
  }

  Frame receive() throws IOException {
    return receive(messageIn);
  }

  /** The next frame. That of {@link Signal#DATA} is read into {@code data}. */
  Frame receive(ByteBuffer data) throws IOException {
    lock.lock();
    try {
      session.flush();
      Frame frame = readFrame(data);
      while (frame.type() == Signal.HEARTBEAT) {
        frame = readFrame(data);
      }
      return frame;
    } finally {
      lock.unlock();
    }
  }

  private Frame readFrame(ByteBuffer data) throws IOException {
    boolean wasUsable = usable;
    usable = false;
    session.read(headerIn.clear());
    Signal type = typeOf(headerIn.getInt(0));
    int length = headerIn.getInt(4);
    ByteBuffer payload = (type == Signal.DATA ? data : messageIn).clear();
    if (length < 0 || length > payload.capacity()) {
      throw Failure.retry("ProtocolError", "received a frame of " + length + " bytes");
    }
    session.read(payload.limit(length));
    if (checksum(headerIn, payload.flip()) != headerIn.getInt(16)) {
      throw Failure.retry("VerifyFailed", "a frame from the other pod has a wrong checksum");
    }
    var frame = new Frame(type, headerIn.getLong(8), payload);
    if (type == Signal.FAILURE) {
      Verdict verdict = frame.as(Verdict.class);
      boolean permanent = verdict.state() == Report.State.FAILED;
      throw permanent
          ? Failure.permanent(verdict.reason(), verdict.message())
          : Failure.retry(verdict.reason(), verdict.message());
    }
    usable = wasUsable;
    return frame;
  }

  private static Signal typeOf(int letter) throws Failure {
    for (Signal type : TYPES) {
      if (type.letter == letter) {
        return type;
      }
    }
    throw Failure.retry("ProtocolError", "received a frame of unknown type " + letter);
  }

  /** Sends the last frame. Its loss does not undo the work that it reports. */
  void finish(Signal type) {
    lock.lock();
    try {
      send(type, 0);
      session.timeOutAfter(FAREWELL);
      receive();
    } catch (IOException closed) {
      // The other end hangs up once it has read the frame.
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    heart.interrupt();
    session.interrupt();
    lock.lock();
    try {
      usable = false;
      session.close();
    } finally {
      lock.unlock();
    }
  }
}
