package io.decant.worker.status;

import io.decant.protocol.Report.State;
import java.io.IOException;

/** A fault with a cause that the user can read, and a verdict on whether to try again. */
public final class Failure extends IOException {
  private static final long serialVersionUID = 1;

  /** The reason for a fault in Decant itself. */
  public static final String INTERNAL = "InternalError";

  private static final String START_AGAIN = "SourceInterrupted";

  private final State state;
  private final String reason;

  public Failure(State state, String reason, String message) {
    super(message);
    this.state = state;
    this.reason = reason;
  }

  public static Failure permanent(String reason, String message) {
    return new Failure(State.FAILED, reason, message);
  }

  public static Failure retry(String reason, String message) {
    return new Failure(State.RETRY, reason, message);
  }

  public static Failure unsupported(String message) {
    return permanent("UnsupportedFormat", message);
  }

  public static Failure corrupt(String message) {
    return permanent("CorruptImage", message);
  }

  public static Failure overLimit(String message) {
    return permanent("LimitExceeded", message);
  }

  /** {@code needs} is a number of bytes, perhaps with a qualifier such as "at least". */
  public static Failure tooSmall(String needs, long available) {
    return permanent(
        "TooSmall",
        "DataVolume too small to contain image: it needs %s bytes and %d are available"
            .formatted(needs, available));
  }

  /** The attempt cannot go on, but one that reads the source from its start may. */
  public static Failure startAgain(String message) {
    return retry(START_AGAIN, message);
  }

  public boolean asksToStartAgain() {
    return reason.equals(START_AGAIN);
  }

  /** The failure inside whatever a library wrapped it in, or a verdict on an unforeseen fault. */
  public static Failure of(Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof Failure failure) {
        return failure;
      }
    }
    Failure failure;
    if (thrown instanceof IOException) {
      failure = retry("IOError", describe(thrown));
    } else if (thrown instanceof OutOfMemoryError) {
      failure = overLimit("the worker ran out of memory: " + describe(thrown));
    } else {
      failure = retry(INTERNAL, thrown.toString());
    }
    failure.initCause(thrown);
    return failure;
  }

  public static String describe(Throwable thrown) {
    String message = thrown.getMessage();
    return message == null ? thrown.getClass().getSimpleName() : message;
  }

  public State state() {
    return state;
  }

  public String reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
