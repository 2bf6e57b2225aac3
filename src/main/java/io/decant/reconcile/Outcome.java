package io.decant.reconcile;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a pass, or one step of it, ended. Everything but {@link Done} tells the user why. */
public sealed interface Outcome {
  /** Nothing is left to do. */
  record Done() implements Outcome {}

  /** An outcome with a CamelCase reason and one readable sentence. */
  sealed interface Explained extends Outcome {
    String reason();

    String message();
  }

  /** Nothing is wrong. A watched change wakes the key, or else {@code recheck} does. */
  record Waiting(String reason, String message, @Nullable Duration recheck) implements Explained {
    public Waiting(String reason, String message) {
      this(reason, message, null);
    }
  }

  /** Something is wrong that may mend. The key returns {@code after}, or else with backoff. */
  record Retry(String reason, String message, @Nullable Duration after) implements Explained {
    public Retry(String reason, String message) {
      this(reason, message, null);
    }
  }

  /** Trying again cannot help. */
  record Failed(String reason, String message) implements Explained {}

  static Outcome done() {
    return new Done();
  }

  default boolean is(Reason reason) {
    return this instanceof Explained explained && explained.reason().equals(reason.text());
  }

  default boolean isDone() {
    return this instanceof Done;
  }
}
