package io.decant.transfer.model;

import io.decant.api.Annotations;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The waits that more than one step can meet. */
public final class Waits {
  private Waits() {}

  public static Outcome.Explained cleanup() {
    return Reason.CLEANING_UP.outcome("Waiting for the objects of an earlier attempt to go.");
  }

  public static Outcome.Explained paused(@Nullable Duration recheck) {
    return Reason.PAUSED.outcome(
        "To go on, remove the annotation " + Annotations.PAUSED + ".", recheck);
  }

  public static Outcome.Explained sourceMissing(Source source) {
    return Reason.CLONE_WITHOUT_SOURCE.outcome(
        "The source, " + source.describe() + ", does not exist yet.");
  }

  public static Outcome.Explained sourceNotReady(Source source, String cause) {
    return Reason.CLONE_SOURCE_NOT_READY.outcome(
        "The source, " + source.describe() + ", " + cause + ".");
  }

  public static Outcome.Explained sourceInUse(Source source, String pod) {
    return Reason.CLONE_SOURCE_IN_USE.outcome(
        "Pod " + pod + " has the source, " + source.describe() + ", mounted writable.");
  }
}
