package io.decant.transfer.model;

import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;

/** The value of {@code decant.io/state}. */
public enum TransferState {
  WAITING("Waiting"),
  RUNNING("Running"),
  /** Something is wrong, and Decant keeps trying. */
  ERROR("Error"),
  FAILED("Failed"),
  SUCCEEDED("Succeeded");

  private final String text;

  TransferState(String text) {
    this.text = text;
  }

  public String text() {
    return text;
  }

  /** Whether nothing more will happen unless the user asks again. */
  public boolean over() {
    return this == SUCCEEDED || this == FAILED;
  }

  public static TransferState after(Outcome outcome) {
    return switch (outcome) {
      case Outcome.Done _ -> SUCCEEDED;
      case Outcome.Failed _ -> FAILED;
      case Outcome.Retry _ -> ERROR;
      case Outcome.Explained waiting -> waiting.is(Reason.IN_PROGRESS) ? RUNNING : WAITING;
    };
  }
}
