package io.decant.worker.copy;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.os.Native;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Socket;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * TLS 1.3 with a pre-shared key and an ephemeral key exchange, by OpenSSL: the JDK has no external
 * pre-shared keys, and its sockets take a second longer for each copy
 * (docs/reference/performance.md). One thread at a time.
 */
public final class TlsSession implements AutoCloseable {
  private static final int SET_MIN_VERSION = 123;
  private static final int TLS_1_3 = 0x0304;
  private static final int VERIFY_PEER = 1;
  private static final int SET_BUFFER_SIZE = 117;
  private static final int FLUSH = 11;
  private static final int BUFFER_BYTES = 256 << 10;

  /** Well inside the amount that one AES-GCM key may protect. */
  private static final long REKEY_BYTES = 32L << 30;

  private final Native.Library openSsl;
  private final Socket socket;
  private final long ssl;
  private final long output;
  private final Native read;
  private final Native write;
  private final Native control;
  private final Native pending;
  private long sentWithKey;

  /** What all of one end's sessions share. It lives as long as the process. */
  public record Context(Native.Library openSsl, long pointer, boolean server) {
    /** TLS 1.3 with no way yet for either end to prove itself. */
    public static Context blank(boolean server) throws Failure {
      Native.Library ssl = Native.Library.load("libssl.so.3");
      long context = ssl.function("SSL_CTX_new").call(ssl.function("TLS_method").call());
      Native suites = ssl.function("SSL_CTX_set_ciphersuites");
      if (context == 0
          || ssl.function("SSL_CTX_ctrl").call(context, SET_MIN_VERSION, TLS_1_3, 0) != 1
          || suites.callInt(context, Names.first("TLS_AES_128_GCM_SHA256")) != 1) {
        throw Failure.permanent("TlsError", "OpenSSL does not offer TLS 1.3 with AES-GCM");
      }
      // A ticket left unread at closing would reset the connection.
      ssl.function("SSL_CTX_set_num_tickets").call(context, 0);
      return new Context(ssl, context, server);
    }

    static Context of(SharedKey key) throws Failure {
      Context blank = blank(key.isServer());
      Native.Library ssl = blank.openSsl();
      long context = blank.pointer();
      // The server has no certificate and the client trusts none, so only the key can succeed.
      ssl.function("SSL_CTX_set_verify").call(context, key.isServer() ? 0 : VERIFY_PEER, 0);
      ssl.function("SSL_CTX_set_psk_" + (key.isServer() ? "server" : "client") + "_callback")
          .call(context, key.callback());
      return blank;
    }
  }

  /** Shakes hands. The session owns the socket, and closes it if that fails. */
  public TlsSession(Context context, Socket socket) throws IOException {
    this.openSsl = context.openSsl();
    this.socket = socket;
    this.read = openSsl.function("SSL_read");
    this.write = openSsl.function("SSL_write");
    this.control = openSsl.function("BIO_ctrl");
    this.pending = openSsl.function("SSL_has_pending");
    this.ssl = call("SSL_new", context.pointer());
    // Buffering both ways saves a system call for each 16 KiB record.
    long buffer = call("BIO_new", call("BIO_f_buffer"));
    call("BIO_int_ctrl", buffer, SET_BUFFER_SIZE, BUFFER_BYTES, 1);
    this.output = call("BIO_push", buffer, call("BIO_new_socket", socket.fd(), 0));
    call("SSL_set_bio", ssl, call("BIO_new_socket", socket.fd(), 0), output);
    call("SSL_set_read_ahead", ssl, 1);
    call("SSL_set_default_read_buffer_len", ssl, BUFFER_BYTES);
    if ((int) call(context.server() ? "SSL_accept" : "SSL_connect", ssl) != 1) {
      IOException failed = fault("the TLS handshake failed");
      close();
      throw failed;
    }
  }

  private long call(String function, long... arguments) {
    return openSsl.function(function).call(arguments);
  }

  public void timeOutAfter(Duration silence) {
    socket.timeOutAfter(silence);
  }

  /** Fills the buffer. */
  public void read(ByteBuffer into) throws IOException {
    long address = Memory.address(into);
    for (int done = 0; done < into.remaining(); ) {
      done += checked(read.callInt(ssl, address + done, into.remaining() - done));
    }
    into.position(into.limit());
  }

  /** Queues what remains of the buffer, without moving its position. */
  public void write(ByteBuffer from) throws IOException {
    for (int done = 0; done < from.remaining(); ) {
      done += checked(write.callInt(ssl, Memory.address(from) + done, from.remaining() - done));
    }
    sentWithKey += from.remaining();
    if (sentWithKey > REKEY_BYTES) {
      call("SSL_key_update", ssl, 0);
      sentWithKey = 0;
    }
  }

  public void flush() throws IOException {
    for (int flushed = 0; flushed == 0; ) {
      flushed = checked((int) control.call(output, FLUSH, 0, 0));
    }
  }

  boolean hasInput() {
    return pending.callInt(ssl) == 1 || socket.isReadable(Duration.ZERO);
  }

  /** Zero if a signal interrupted the call, which is then made again. */
  private int checked(int result) throws IOException {
    if (result < 0 && Native.errno() == OsError.EINTR && call("ERR_peek_error") == 0) {
      return 0;
    }
    if (result <= 0) {
      throw fault("the connection to the other pod broke");
    }
    return result;
  }

  private Failure fault(String what) {
    boolean silent = Native.errno() == OsError.EAGAIN;
    long error = call("ERR_get_error");
    call("ERR_clear_error");
    String cause = silent ? "it was silent for too long" : "it was closed";
    if (error != 0) {
      cause = openSsl.function("ERR_reason_error_string").callText(error);
    }
    return Failure.retry("NetworkError", what + ": " + cause);
  }

  /** Fails any call that another thread is in. */
  void interrupt() {
    socket.interrupt();
  }

  @Override
  public void close() {
    call("SSL_free", ssl);
    socket.close();
  }
}
