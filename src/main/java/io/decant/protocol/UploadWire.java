package io.decant.protocol;

/**
 * What the upload proxy and a worker say to each other over TLS. Numbers are big-endian.
 *
 * <ol>
 *   <li>The proxy: the password, the file's exact size, and an estimate of it. Each size is 8
 *       bytes, and may be {@link Report#UNKNOWN}.
 *   <li>The worker: {@link #READY} or {@link #BUSY}.
 *   <li>The proxy: frames, each a 4-byte length and that many bytes. An empty frame says that the
 *       client sent the whole file; without it the upload was cut off.
 *   <li>The worker, as soon as it has a verdict: a {@link Report} and a line feed.
 * </ol>
 */
public final class UploadWire {
  /** The file with the worker's key and certificate, as PEM text. */
  public static final String IDENTITY_FILE = "identity.pem";

  public static final String PASSWORD_FILE = "password";
  public static final int PASSWORD_BYTES = 64;
  public static final int PORT = 8443;
  public static final byte READY = 1;
  public static final byte BUSY = 2;

  private UploadWire() {}
}
