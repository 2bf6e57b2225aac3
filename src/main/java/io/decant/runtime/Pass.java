package io.decant.runtime;

import io.decant.api.Key;
import io.decant.reconcile.Outcome;
import java.time.Duration;
import java.util.Optional;

/** One run of a reconciler for a key. */
public record Pass(Reconciler reconciler, Key key) {
  private static final ScopedValue<Pass> CURRENT = ScopedValue.newInstance();

  /** How long a pass stood in the queue, how long it ran, and what came of it. */
  public record Timing(Pass pass, Duration queued, Duration ran, Outcome outcome) {}

  /** The pass that this thread is running, for the log. */
  public static Optional<Pass> current() {
    return CURRENT.isBound() ? Optional.of(CURRENT.get()) : Optional.empty();
  }

  /** For example {@code plan.ClaimReconciler}, also for a subclass that the container made. */
  public String reconcilerName() {
    String name = reconciler.getClass().getName();
    int generated = name.indexOf('$');
    return name.substring(
        name.lastIndexOf('.', name.lastIndexOf('.') - 1) + 1,
        generated < 0 ? name.length() : generated);
  }

  void within(Runnable work) {
    ScopedValue.where(CURRENT, this).run(work);
  }
}
