package io.decant.transfer;

import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.kube.write.EventRecorder;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Settings;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.status.Transfer;
import io.decant.transfer.temporary.Temporaries;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;

/** Switches a clone to a copy once the storage system has been failing for as long as allowed. */
@ApplicationScoped
class CopyFallback {
  private final Temporaries temporaries;
  private final EventRecorder events;
  private final Settings settings;

  @Inject
  CopyFallback(Temporaries temporaries, EventRecorder events, Settings settings) {
    this.temporaries = temporaries;
    this.events = events;
    this.settings = settings;
  }

  /** What becomes of a phase's outcome. */
  Outcome review(PhaseContext context, Outcome outcome) {
    Transfer transfer = context.transfer();
    CloneChoice choice = transfer.record().choice();
    if (!(outcome instanceof Outcome.Retry fault)
        || !(fault.is(Reason.PROVISIONING_FAILED) || fault.is(Reason.SNAPSHOT_FAILED))
        || choice == null
        || choice.strategy() == Strategy.COPY
        || context.source().snapshot()) {
      return outcome;
    }
    if (settings.cloneFallbackAfter().isEmpty()) {
      return new Outcome.Retry(
          fault.reason(),
          fault.message()
              + " The setting decant.clone.fallback.after would let Decant copy instead.");
    }
    Instant began =
        temporaries.of(context.target()).stream()
            .map(Meta::created)
            .min(Comparator.naturalOrder())
            .orElseGet(Instant::now);
    Duration left =
        Duration.between(Instant.now(), began.plus(settings.cloneFallbackAfter().get()));
    if (left.isPositive()) {
      return new Outcome.Retry(fault.reason(), fault.message(), left);
    }
    String message =
        "The data is copied, because the storage system kept failing: " + fault.message();
    transfer.beginNewAttempt();
    transfer.update(
        next -> next.choice(new CloneChoice(Strategy.COPY, false, message, false, null)));
    transfer.save();
    events.warning(context.target(), "CloneStrategyFailed", message);
    return Waits.cleanup();
  }
}
