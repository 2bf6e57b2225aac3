package io.decant.plan;

import io.decant.reconcile.Outcome;
import java.util.Set;

/** The waits that more than one step can meet, and which of all waits are routine. */
public final class Waits {
  public static final String IN_PROGRESS = "InProgress";
  public static final String FOR_CONSUMER = "WaitForFirstConsumer";
  public static final String FOR_SOURCE = "CloneWithoutSource";
  public static final String FOR_READY_SOURCE = "CloneSourceNotReady";
  public static final String FOR_VOLUME = "WaitingForVolume";
  public static final String FOR_WORKER = "WorkerStarting";
  public static final String FOR_TURN = "Queued";
  public static final String FOR_CLEANUP = "CleaningUp";

  private Waits() {}

  /** Whether a wait is part of any healthy transfer, and so deserves no warning. */
  public static boolean routine(String reason) {
    return Set.of(IN_PROGRESS, FOR_CONSUMER, FOR_VOLUME, FOR_WORKER, FOR_TURN, FOR_CLEANUP)
        .contains(reason);
  }

  public static Outcome.Waiting cleanup() {
    return new Outcome.Waiting(FOR_CLEANUP, "Waiting for the objects of an earlier attempt to go.");
  }

  public static Outcome.Waiting sourceMissing(Origin origin) {
    return new Outcome.Waiting(
        FOR_SOURCE, "The source, " + origin.describe() + ", does not exist yet.");
  }

  public static Outcome.Waiting sourceNotReady(Origin origin, String cause) {
    return new Outcome.Waiting(
        FOR_READY_SOURCE, "The source, " + origin.describe() + ", " + cause + ".");
  }

  public static Outcome.Waiting sourceInUse(Origin origin, String pod) {
    return new Outcome.Waiting(
        "CloneSourceInUse",
        "Pod " + pod + " has the source, " + origin.describe() + ", mounted writable.");
  }
}
