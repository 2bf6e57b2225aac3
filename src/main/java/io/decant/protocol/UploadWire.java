package io.decant.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What the upload proxy and a worker say to each other over TLS. Numbers are big-endian. The JDK's
 * HTTPS client and server take a second longer for each upload (docs/reference/performance.md).
 *
 * <ol>
 *   <li>The proxy: the password, the file's exact size, and an estimate of it. Each size is 8
 *       bytes, and may be {@link Report#UNKNOWN}.
 *   <li>The worker: {@link #READY} or {@link #BUSY}.
 *   <li>The proxy: frames, each a 4-byte length and that many bytes. The length {@link #END} says
 *       that the file is whole, and {@link #PAUSE} that the rest will come in another request.
 *       Without either the upload was cut off.
 *   <li>The worker, as soon as it has a verdict: a {@link Report} and a line feed. After a pause it
 *       is still running.
 * </ol>
 *
 * <p>For anything but a whole file with no checksum, the exact size is {@link #DESCRIBED}. The
 * worker then says {@link #DESCRIBE}, and gets a {@link Part} as JSON in one frame. It answers with
 * its {@link Position} and a line feed, ahead of the second step. A worker of the first release,
 * which may still be waiting after an upgrade, does not know this.
 */
public final class UploadWire {
  /** The file with the worker's key and certificate, as PEM text. */
  public static final String IDENTITY_FILE = "identity.pem";

  public static final String PASSWORD_FILE = "password";
  public static final int PASSWORD_BYTES = 64;
  public static final int PORT = 8443;
  public static final byte READY = 1;
  public static final byte BUSY = 2;

  public static final byte DESCRIBE = 3;

  /** In place of {@link #READY}, for a part that does not continue the worker's file. */
  public static final byte MISMATCH = 4;

  public static final long DESCRIBED = -2;
  public static final int END = 0;
  public static final int PAUSE = -1;

  /**
   * What one request holds. Each size may be {@link Report#UNKNOWN}.
   *
   * @param id of a tus upload; otherwise empty
   * @param size of the whole file
   * @param estimate what progress counts up to
   * @param checksum of the whole file, as {@code <algorithm>:<hex>}
   */
  public record Part(String id, long offset, long size, long estimate, @Nullable String checksum) {
    /** Only asks for the worker's position. */
    public static final Part QUERY = new Part("", -1, Report.UNKNOWN, Report.UNKNOWN, null);

    public static Part whole(long size, long estimate) {
      return new Part("", 0, size, estimate, null);
    }
  }

  /**
   * How much of a file the worker has.
   *
   * @param failure why it has given that file up, if it has
   */
  public record Position(String id, long offset, long size, @Nullable String failure) {
    public static final Position NONE = new Position("", 0, Report.UNKNOWN, null);
  }

  private UploadWire() {}
}
