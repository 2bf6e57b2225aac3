package io.decant.upload;

/**
 * How a request that was not refused has ended, with the file's first {@code offset} bytes sent.
 */
public record Delivery(State state, long offset) {
  /** What the worker has come to. */
  public enum State {
    FILLED,
    /** It has the whole file, and is still at it. */
    CONVERTING,
    /** It waits for the rest of a tus upload. */
    PAUSED
  }
}
