package io.decant.worker.upload;

import io.decant.protocol.Job;
import io.decant.protocol.UploadWire;
import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.worker.copy.TlsSession;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.os.Native;
import io.decant.worker.os.Socket;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;

/** Lets in callers that know the password, one at a time, and tells the others to wait. */
final class UploadListener implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration GREETING = Duration.ofSeconds(10);
  private static final int PEM = 1;

  /** Past this many unfinished greetings, the oldest is dropped. */
  private static final int MAX_STRANGERS = 32;

  private final TlsSession.Context context;
  private final byte[] password;
  private final Socket listener;
  private final Deque<Socket> strangers = new ConcurrentLinkedDeque<>();
  private final SynchronousQueue<ProxyConnection> admitted = new SynchronousQueue<>();
  private volatile Position position;
  private volatile boolean closed;

  UploadListener(Job.Upload job, Position position) throws IOException {
    this.position = position;
    this.context = context(Path.of(job.keyDir(), UploadWire.IDENTITY_FILE));
    this.password = Files.readAllBytes(Path.of(job.keyDir(), UploadWire.PASSWORD_FILE));
    this.listener = Socket.listen(job.port());
    Thread.ofPlatform().daemon().start(this::listen);
  }

  private static TlsSession.Context context(Path identity) throws Failure {
    TlsSession.Context context = TlsSession.Context.blank(true);
    Native certificate = context.openSsl().function("SSL_CTX_use_certificate_chain_file");
    Native key = context.openSsl().function("SSL_CTX_use_PrivateKey_file");
    long file = Names.first(Names.raw(identity.toString()));
    if (certificate.callInt(context.pointer(), file) != 1
        || key.callInt(context.pointer(), file, PEM) != 1) {
      throw Failure.permanent("InvalidJob", identity + " does not hold a key and its certificate");
    }
    return context;
  }

  /** Sets what a query is told. */
  void show(Position now) {
    position = now;
  }

  Position position() {
    return position;
  }

  /** Waits for as long as it takes. */
  ProxyConnection next() throws InterruptedIOException {
    try {
      return admitted.take();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private void listen() {
    try (listener) {
      while (!closed) {
        listener.accept(POLL).ifPresent(this::receive);
      }
    }
  }

  private void receive(Socket caller) {
    Socket oldest = strangers.size() < MAX_STRANGERS ? null : strangers.poll();
    if (oldest != null) {
      oldest.interrupt();
    }
    strangers.add(caller);
    caller.timeOutAfter(GREETING);
    Thread.ofPlatform().daemon().start(() -> greet(caller));
  }

  private void greet(Socket caller) {
    TlsSession session = null;
    try {
      session = new TlsSession(context, caller);
      ByteBuffer hello =
          Memory.allocate(UploadWire.PASSWORD_BYTES + 2 * Long.BYTES).order(ByteOrder.BIG_ENDIAN);
      session.read(hello);
      var given = new byte[UploadWire.PASSWORD_BYTES];
      hello.flip().get(given);
      if (!MessageDigest.isEqual(password, given)) {
        throw new IOException("it gave a wrong password");
      }
      strangers.remove(caller);
      var connection = new ProxyConnection(session, hello.getLong(), hello.getLong());
      if (connection.part().equals(Part.QUERY)
          || !admitted.offer(connection, 1, TimeUnit.SECONDS)) {
        connection.respond(UploadWire.BUSY, position);
      }
      return;
    } catch (IOException | InterruptedException | IllegalArgumentException stranger) {
      Log.info("Dropped a connection: " + stranger.getMessage());
    }
    strangers.remove(caller);
    if (session != null) {
      session.close();
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
