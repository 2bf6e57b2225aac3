package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.cluster.Events;
import io.decant.cluster.Pods;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The one place where a pass's outcome becomes the claim's annotations and events. */
@ApplicationScoped
public class ClaimStatus {
  /** The reasons that KubeVirt knows by name. It shows any other fault as {@code Error}. */
  private static final Set<String> NAMED_FAULTS =
      Set.of("ChecksumError", "ImagePullFailed", "Unschedulable");

  private static final int LONGEST_MESSAGE = 2000;

  private final Events events;
  private final Event<Ended> endings;

  @Inject
  ClaimStatus(Events events, Event<Ended> endings) {
    this.endings = endings;
    this.events = events;
  }

  void publish(Transfer transfer, Outcome outcome) {
    State state = State.after(outcome);
    Outcome.Explained why =
        outcome instanceof Outcome.Explained explained
            ? explained
            : new Outcome.Waiting("Completed", "The claim is filled.");
    String message = why.message().substring(0, Math.min(why.message().length(), LONGEST_MESSAGE));
    transfer.note(Annotations.STATE, state.text());
    transfer.note(Annotations.REASON, why.reason());
    transfer.note(Annotations.MESSAGE, message);
    transfer.note(
        Annotations.FAILED_REQUEST, state == State.FAILED ? transfer.ask().revision() : null);
    if (state != State.RUNNING) {
      transfer.note(Annotations.BYTES_PER_SECOND, null);
    }
    if (state == State.SUCCEEDED) {
      noteSuccess(transfer);
    }
    noteRunningCondition(transfer, state, why.reason(), message);
    if (transfer.ask().cloning()) {
      noteClone(transfer, state, message);
    } else if (transfer.ask().inPlace() && transfer.verb().equals("Import")) {
      transfer.note(Annotations.LEGACY_IMPORT_STATUS, legacyStatus(transfer, state));
    }

    transfer.save();
    if (state.over()) {
      endings.fire(new Ended(transfer.claim(), transfer.ask(), state));
    }
    announce(transfer, state, why.reason(), message);
  }

  private static void noteSuccess(Transfer transfer) {
    transfer.note(Annotations.POD_PHASE, Pods.SUCCEEDED);
    transfer.note(Annotations.PROGRESS, "100.0%");
    transfer.note(Annotations.PHASE, null);
    transfer.note(Annotations.FILLED_VOLUME, null);
    // Removing the completion marks must not fetch the source again on the same authority.
    transfer.note(Annotations.GRANT, null);
  }

  private static void noteRunningCondition(
      Transfer transfer, State state, String reason, String message) {
    boolean running =
        state == State.RUNNING
            && transfer.noted(Annotations.POD_PHASE).equals(Optional.of(Pods.RUNNING));
    boolean faulty = state == State.ERROR || state == State.FAILED;
    transfer.note(Annotations.RUNNING, running);
    transfer.note(
        Annotations.RUNNING_REASON,
        running ? "Pod is running" : faulty && !NAMED_FAULTS.contains(reason) ? "Error" : reason);
    transfer.note(Annotations.RUNNING_MESSAGE, message);
  }

  private static void noteClone(Transfer transfer, State state, String message) {
    boolean faulty = state == State.ERROR || state == State.FAILED;
    transfer.note(
        Annotations.CLONE_PHASE,
        faulty
            ? "Error"
            : state == State.SUCCEEDED
                ? "Succeeded"
                : transfer.noted(Annotations.PHASE).orElse("Pending"));
    transfer.note(Annotations.CLONE_ERROR, faulty ? message : null);
    if (state == State.SUCCEEDED && transfer.ask().inPlace()) {
      transfer.note(Annotations.CLONE_OF, true);
    }
  }

  private static @Nullable String legacyStatus(Transfer transfer, State state) {
    return switch (state) {
      case SUCCEEDED -> "Success";
      case FAILED -> "Failed";
      default -> transfer.noted(Annotations.PHASE).map(_ -> "In-process").orElse(null);
    };
  }

  private void announce(Transfer transfer, State state, String reason, String message) {
    PersistentVolumeClaim claim = transfer.claim();
    String verb = transfer.verb();
    if (state == State.SUCCEEDED) {
      events.normal(claim, verb + "Succeeded", message);
    } else if (!Waits.routine(reason)) {
      events.warning(claim, reason, message);
    }
    if (state == State.FAILED) {
      events.warning(claim, verb + "Failed", message);
    }
  }
}
