package io.decant.protocol;

import java.util.Map;

/**
 * What a worker says of itself: one line on standard output each second, and its last word as the
 * pod's termination message. It never holds a secret or a URL's query.
 *
 * @param reason a CamelCase cause such as {@code ChecksumError}; empty when there is nothing to say
 * @param message one sentence for the user; while running, a fault being retried or a notice; on
 *     success, a warning
 * @param totalBytes what {@code doneBytes} counts up to, or {@link #UNKNOWN}
 * @param virtualSize the disk's size, or {@link #UNKNOWN}
 * @param labels for the claim, from a container disk's environment; or what a poll found
 */
public record Report(
    State state,
    String reason,
    String message,
    long doneBytes,
    long totalBytes,
    long bytesPerSecond,
    long virtualSize,
    Map<String, String> labels) {

  public static final long UNKNOWN = -1;

  public Report withoutRate() {
    return new Report(state, reason, message, doneBytes, totalBytes, 0, virtualSize, labels);
  }

  /** Only {@link #SUCCEEDED} goes with exit status 0. */
  public enum State {
    RUNNING,
    /** The bytes are verified and synced. */
    SUCCEEDED,
    /** Another attempt may work. */
    RETRY,
    /** No attempt will work. */
    FAILED
  }
}
