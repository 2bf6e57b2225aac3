package io.decant.worker.status;

import io.decant.protocol.Quantities;
import io.decant.protocol.Report.State;
import java.io.EOFException;
import java.io.IOException;
import java.util.Collection;
import java.util.Objects;

/** A fault with a cause that the user can read, and a verdict on whether to try again. */
public final class Failure extends IOException {
  private static final long serialVersionUID = 1;

  /** The reason for a fault in Decant itself. */
  public static final String INTERNAL = "InternalError";

  public static final String NOT_EMPTY = "TargetNotEmpty";
  public static final String TOO_SMALL = "TooSmall";
  public static final String VOLUME_DAMAGED = "VolumeDamaged";

  private static final String START_AGAIN = "SourceInterrupted";
  private static final String CLONE_SOURCE_CHANGED = "CloneSourceChanged";

  /** As the JDK puts one in front of the message of a fault that it wraps. */
  private static final String CLASS_NAME =
      "\\b(javax?|sun|jdk|org|io)(\\.[a-z]\\w*)+\\.[A-Z][\\w$]*(Exception|Error)\\b(: )?";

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

  public static Failure severalDisks(String holder, Collection<String> names) {
    return permanent(
        "SeveralDisks",
        holder
            + " holds several disks, so one must be selected by name: "
            + String.join(", ", names));
  }

  public static Failure notEmpty(String message) {
    return permanent(NOT_EMPTY, message);
  }

  /** {@code qualifier} is empty, or such as "at least ". */
  public static Failure tooSmall(String qualifier, long needed, long available) {
    return permanent(
        TOO_SMALL,
        "DataVolume too small to contain image: it needs %s%s, and there is room for %s"
            .formatted(qualifier, Quantities.text(needed), Quantities.text(available)));
  }

  /** The attempt cannot go on, but one that reads the source from its start may. */
  public static Failure startAgain(String message) {
    return retry(START_AGAIN, message);
  }

  public boolean isDamage() {
    return reason.equals("CorruptImage") || reason.equals("ChecksumError");
  }

  public boolean asksToStartAgain() {
    return reason.equals(START_AGAIN);
  }

  /** What was copied may be a mixture of two states. */
  public static Failure cloneSourceChanged(String how) {
    return retry(CLONE_SOURCE_CHANGED, "the source was written during the copy: " + how);
  }

  public boolean isCloneSourceChanged() {
    return reason.equals(CLONE_SOURCE_CHANGED);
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
      failure = retry(INTERNAL, "the worker met a fault of its own: " + describe(thrown));
    }
    failure.initCause(thrown);
    return failure;
  }

  public static String describe(Throwable thrown) {
    String message = Objects.requireNonNullElse(thrown.getMessage(), "").replaceAll(CLASS_NAME, "");
    return !message.isBlank()
        ? message
        : thrown instanceof EOFException ? "the data ends early" : "no cause was given";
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
