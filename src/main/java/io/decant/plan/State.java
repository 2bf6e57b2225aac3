package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;
import java.util.stream.Stream;

/** The value of {@code decant.io/state}. */
public enum State {
  WAITING("Waiting"),
  RUNNING("Running"),
  /** Something is wrong, and Decant keeps trying. */
  ERROR("Error"),
  FAILED("Failed"),
  SUCCEEDED("Succeeded");

  private final String text;

  State(String text) {
    this.text = text;
  }

  public String text() {
    return text;
  }

  public static Optional<State> of(HasMetadata claim) {
    return Meta.annotation(claim, Annotations.STATE).flatMap(State::parse);
  }

  static Optional<State> parse(String text) {
    return Stream.of(values()).filter(state -> state.text.equalsIgnoreCase(text)).findAny();
  }

  /** Whether nothing more will happen unless the user asks again. */
  public boolean over() {
    return this == SUCCEEDED || this == FAILED;
  }

  public static State after(Outcome outcome) {
    return switch (outcome) {
      case Outcome.Done _ -> SUCCEEDED;
      case Outcome.Failed _ -> FAILED;
      case Outcome.Retry _ -> ERROR;
      case Outcome.Waiting waiting ->
          waiting.reason().equals(Waits.IN_PROGRESS) ? RUNNING : WAITING;
    };
  }
}
