package io.decant.reconcile;

/** Ends a pass early with an outcome, from code whose normal result is a value. */
public final class Halt extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Outcome.Explained outcome;

  public Halt(Outcome.Explained outcome) {
    super(outcome.message(), null, false, false);
    this.outcome = outcome;
  }

  public static Halt waiting(String reason, String message) {
    return new Halt(new Outcome.Waiting(reason, message));
  }

  public static Halt retry(String reason, String message) {
    return new Halt(new Outcome.Retry(reason, message));
  }

  public static Halt failed(String reason, String message) {
    return new Halt(new Outcome.Failed(reason, message));
  }

  /** Goes on only if the step is done. */
  public static void unlessDone(Outcome step) {
    if (step instanceof Outcome.Explained explained) {
      throw new Halt(explained);
    }
  }

  public Outcome.Explained outcome() {
    return outcome;
  }
}
