package io.decant.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Json;
import io.decant.protocol.Report;
import io.decant.protocol.UploadWire;
import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.protocol.Wire;
import io.decant.security.pki.UploadKey;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import jdk.net.ExtendedSocketOptions;

/** The proxy's connection to one worker, as {@link UploadWire} describes it. */
final class WorkerConnection implements AutoCloseable {
  private static final int GREETING_MILLIS = 5000;
  private static final int LONGEST_VERDICT = 16 << 10;

  /** A frame, with what TLS adds to it. */
  private static final int BATCH_BYTES = Relay.FRAME + 1024;

  private final BatchingSocket socket = new BatchingSocket(BATCH_BYTES);
  private final InputStream input;
  private final OutputStream output;
  private Position position = Position.NONE;

  /**
   * Throws an {@link IOException} if the worker cannot be reached, is not the claim's, or is busy,
   * and {@link Refused} if the part does not fit what it has.
   */
  WorkerConnection(InetSocketAddress worker, UploadKey key, Part part) throws IOException {
    try {
      // A worker may be silent for long while it converts; one whose node has died must not be.
      socket.setKeepAlive(true);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 15);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 5);
      socket.setTcpNoDelay(true);
      socket.connect(worker, GREETING_MILLIS);
      socket.setSoTimeout(GREETING_MILLIS);
      var tls =
          (SSLSocket)
              trusting(key)
                  .getSocketFactory()
                  .createSocket(socket, worker.getHostString(), worker.getPort(), true);
      input = tls.getInputStream();
      output = tls.getOutputStream();
      greet(key, part);
      socket.setSoTimeout(0);
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  private void greet(UploadKey key, Part part) throws IOException {
    boolean plain = part.equals(Part.whole(part.size(), part.estimate()));
    output.write(
        ByteBuffer.allocate(UploadWire.PASSWORD_BYTES + 2 * Long.BYTES)
            .put(key.password().getBytes(UTF_8))
            .putLong(plain ? part.size() : UploadWire.DESCRIBED)
            .putLong(part.estimate())
            .array());
    int answer = input.read();
    if (answer == UploadWire.DESCRIBE) {
      byte[] text = Json.write(part).getBytes(UTF_8);
      output.write(
          ByteBuffer.allocate(Integer.BYTES + text.length).putInt(text.length).put(text).array());
      String line = readLine();
      answer = input.read();
      position = answer < 0 ? position : Json.read(line, Position.class);
    } else if (!plain && answer == UploadWire.READY) {
      throw new Refused(
          409,
          "The claim's worker is of an earlier release. Send the whole file with no checksum, or delete its pod.");
    }
    if (answer == UploadWire.MISMATCH) {
      throw mismatch(part);
    }
    if (answer != UploadWire.READY && !(answer == UploadWire.BUSY && part.equals(Part.QUERY))) {
      throw new IOException(
          answer == UploadWire.BUSY ? "another upload to it is in progress" : "it hung up");
    }
  }

  private Refused mismatch(Part part) {
    if (!position.id().equals(part.id())
        || (position.offset() == 0 && position.failure() == null)) {
      return new Refused(409, "The claim has no part of this upload: send the whole file.", 0);
    }
    if (position.failure() != null) {
      return new Refused(400, position.failure(), 0);
    }
    return new Refused(
        409,
        "Continue from byte %d, with the size and any checksum that the upload began with."
            .formatted(position.offset()),
        position.offset());
  }

  /** What the worker had when it was called. */
  Position position() {
    return position;
  }

  /** The frame's bytes follow four that are left free for its length. */
  void send(byte[] frame, int length) throws IOException {
    ByteBuffer.wrap(frame).putInt(length);
    socket.sendThrough(output, frame, Integer.BYTES + Math.max(0, length));
  }

  /** Blocks until the worker gives its verdict; empty if the connection ends first. */
  Optional<Report> verdict() {
    try {
      return Wire.report(readLine());
    } catch (IOException broken) {
      return Optional.empty();
    }
  }

  private String readLine() throws IOException {
    var line = new ByteArrayOutputStream();
    for (int next = input.read();
        next >= 0 && next != '\n' && line.size() < LONGEST_VERDICT;
        next = input.read()) {
      line.write(next);
    }
    return line.toString(UTF_8);
  }

  /** Also wakes a thread that is blocked on the connection. */
  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static SSLContext trusting(UploadKey key) {
    try {
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      context.init(null, new TrustManager[] {new Pin(key)}, null);
      return context;
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Trusts one key, and no authority. */
  private record Pin(UploadKey key) implements X509TrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String exchange)
        throws CertificateException {
      if (!key.isWorker(chain[0])) {
        throw new CertificateException("it does not hold the claim's key");
      }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String exchange)
        throws CertificateException {
      throw new CertificateException("a worker is never the client");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
