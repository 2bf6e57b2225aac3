package io.decant.worker.upload;

import io.decant.protocol.Report;
import io.decant.protocol.UploadWire;
import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.RestartWriter;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One upload's bytes, which may come in many requests. When one is cut off, the reader simply waits
 * for the next, so every format continues at the very byte. They end only where the client's did.
 */
final class UploadedFile extends ByteSource {
  private final Identity identity;
  private final UploadListener listener;
  private final Progress progress;
  private long received;

  /** How much of what the connection sends next is here already. */
  private long overlap;

  private long estimate;
  private @Nullable ProxyConnection connection;
  private @Nullable ProxyConnection replacement;
  private boolean ended;

  /** {@code nonce} keeps one upload from resuming at the checkpoint of another that looks alike. */
  record Identity(String id, long size, @Nullable String checksum, String nonce) {}

  /** {@code received} is more than zero if an earlier worker has taken so much. */
  UploadedFile(Identity identity, long received, UploadListener listener, Progress progress) {
    this.identity = identity;
    this.received = received;
    this.listener = listener;
    this.progress = progress;
    listener.show(where());
  }

  Identity identity() {
    return identity;
  }

  private Position where() {
    return new Position(identity.id(), received, identity.size(), null);
  }

  /** Whether a request begins another file than this one. */
  boolean isReplacedBy(Part part) {
    return part.offset() == 0 && (part.id().isEmpty() || !part.id().equals(identity.id()));
  }

  /** Takes the request if it goes on with this file, and otherwise turns it away. */
  synchronized boolean offer(ProxyConnection next) {
    Part part = next.part();
    boolean fits =
        part.id().equals(identity.id())
            && (identity.size() == UNKNOWN || part.size() == identity.size())
            && (part.checksum() == null || part.checksum().equals(identity.checksum()))
            // An offset from the status may lag, but tus demands the exact one.
            && (part.id().isEmpty() ? part.offset() <= received : part.offset() == received);
    next.respond(fits ? UploadWire.READY : UploadWire.MISMATCH, where());
    if (fits) {
      connection = next;
      overlap = received - part.offset();
      estimate = part.estimate();
      progress.notice("", "");
    }
    return fits;
  }

  @Override
  public long size() {
    return identity.size();
  }

  @Override
  public boolean saveRestart(long offset, RestartWriter out) {
    return true;
  }

  @Override
  protected synchronized int readAt(long offset, ByteBuffer into) throws IOException {
    if (offset != received) {
      throw Failure.retry(
          "UploadInterrupted", "the upload cannot be continued: send the whole file");
    }
    while (!ended) {
      ProxyConnection open = connection == null ? awaitContinuation() : connection;
      progress.total(estimate);
      int count = readFrom(open, overlap > 0 ? discarded(overlap) : into);
      if (overlap == 0 && count > 0) {
        received += count;
        listener.show(where());
        return count;
      }
      overlap -= count;
    }
    return -1;
  }

  /** Returns zero if the request has no more. */
  private int readFrom(ProxyConnection open, ByteBuffer into) throws Failure {
    int count;
    try {
      count = open.read(into);
    } catch (IOException broken) {
      connection = null;
      open.close();
      // A client that is told that all has arrived sends nothing more.
      ended = received == identity.size();
      progress.notice(
          "UploadRejected",
          "The upload was cut off. Continue it from byte %d, or send it again."
              .formatted(received));
      return 0;
    }
    if (count == UploadWire.PAUSE) {
      connection = null;
      announcePause();
      open.answer(progress.running());
    } else if (count == UploadWire.END && overlap > 0) {
      throw Failure.corrupt("the file is shorter than the part of it that was sent earlier");
    }
    ended = count == UploadWire.END;
    return Math.max(0, count);
  }

  void announcePause() {
    progress.jumpTo(received);
    progress.notice(
        "UploadPaused", "Waiting for the upload to continue from byte " + received + ".");
  }

  private ProxyConnection awaitContinuation() throws IOException {
    while (true) {
      ProxyConnection next = listener.next();
      if (isReplacedBy(next.part())) {
        replacement = next;
        throw Failure.retry("UploadInterrupted", "another upload took its place");
      }
      if (offer(next)) {
        return next;
      }
    }
  }

  /** An image may be complete before its file is, but only a whole upload counts. */
  @Override
  public void finish() throws IOException {
    drain();
  }

  /** Tells the client, if one is there. Returns the request that ended this upload, if one did. */
  synchronized Optional<ProxyConnection> end(Report verdict) {
    if (verdict.state() != Report.State.SUCCEEDED) {
      listener.show(
          new Position(
              identity.id(), 0, identity.size(), verdict.reason() + ": " + verdict.message()));
    }
    if (connection != null) {
      connection.answer(verdict);
    }
    // A thread that reads ahead may outlast its attempt, and must not touch a freed session.
    connection = null;
    ended = true;
    return Optional.ofNullable(replacement);
  }
}
