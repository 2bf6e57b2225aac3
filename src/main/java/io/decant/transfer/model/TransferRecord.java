package io.decant.transfer.model;

import io.decant.api.Meta;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * All that Decant remembers of a transfer. It is stored on the claim as signed JSON, and nothing
 * else that Decant writes there is read back. Its fields are a stored format.
 *
 * @param revision of the request that it serves
 * @param attempt the identity of its temporaries, checkpoints and receipts, never used again
 * @param status null until a pass has ended
 * @param lastFault why a worker stopped, until bytes flow again
 * @param warning what the worker that filled the volume had to say of it
 * @param filledVolume the complete volume that the claim is to take over
 */
public record TransferRecord(
    TransferKind kind,
    boolean inPlace,
    String revision,
    String attempt,
    @Nullable ResolvedSource source,
    @Nullable CloneChoice choice,
    TransferState state,
    @Nullable PhaseName phase,
    @Nullable Explanation status,
    @Nullable Explanation lastFault,
    @Nullable Explanation warning,
    WorkerStatus worker,
    TransferProgress progress,
    @Nullable String filledVolume,
    Timeline timeline) {

  private static final int LONGEST_MESSAGE = 2000;

  /**
   * What is read.
   *
   * @param description for people, without a credential or a URL's query
   * @param stored null unless it is a claim or snapshot
   * @param uid of that object, once it exists
   */
  public record ResolvedSource(
      String description, Source.@Nullable Stored stored, @Nullable String uid) {}

  /** A reason and its sentence. */
  public record Explanation(String reason, String message) {
    public static Explanation of(Outcome.Explained why) {
      String message =
          why.message().substring(0, Math.min(why.message().length(), LONGEST_MESSAGE));
      return new Explanation(
          why.reason(), Remedies.appendTo(new Outcome.Retry(why.reason(), message)));
    }
  }

  /** A transfer that no pass has looked at. */
  public static TransferRecord begin(
      TransferKind kind, boolean inPlace, String revision, String attempt) {
    return new TransferRecord(
        kind,
        inPlace,
        revision,
        attempt,
        null,
        null,
        TransferState.WAITING,
        null,
        null,
        null,
        null,
        WorkerStatus.NONE,
        TransferProgress.NONE,
        null,
        Timeline.EMPTY);
  }

  /**
   * It starts with the claim's UID, by which a worker knows an earlier attempt's unfinished work.
   */
  public static String newAttempt(HasMetadata claim) {
    return Meta.uid(claim)
        + "-"
        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  public boolean succeeded() {
    return state == TransferState.SUCCEEDED;
  }

  public boolean isBecause(Reason reason) {
    return status != null && status.reason().equals(reason.text());
  }

  /** The claim or snapshot that a clone has settled on. */
  public Optional<Source.Stored> pinnedSource() {
    return Optional.ofNullable(choice == null || source == null ? null : source.stored());
  }

  public boolean usesNodeCopy() {
    return choice != null && choice.nodeCopy() != null;
  }

  /** The name of the node copy that a clone has settled on. */
  public Optional<String> nodeCopy() {
    return Optional.ofNullable(choice).flatMap(chosen -> Meta.text(chosen.nodeCopy()));
  }

  /** The current phase of the plan, or else Pending, Succeeded or Failed. */
  public String phaseText() {
    return state.over() ? state.text() : phase == null ? "Pending" : phase.text();
  }

  public String percentage() {
    return succeeded() ? "100.0%" : progress.percentage();
  }

  /** The record once a pass has ended in this way. */
  public TransferRecord after(Outcome outcome) {
    TransferState next = TransferState.after(outcome);
    Builder after = edit().progress(next == TransferState.RUNNING ? progress : progress.stopped());
    if (!(outcome instanceof Outcome.Explained why)) {
      String message = "The claim is filled." + (warning == null ? "" : " " + warning.message());
      after.state(next).status(Explanation.of(Reason.COMPLETED.outcome(message)));
      return after.phase(null).lastFault(null).filledVolume(null).build();
    }
    // That the next worker is on its way does not mean that the fault has passed.
    return lastFault != null && Reason.routine(why.reason())
        ? after.state(TransferState.ERROR).status(lastFault).build()
        : after.state(next).status(Explanation.of(why)).build();
  }

  public Builder edit() {
    return new Builder(this);
  }

  /**
   * Changes a copy. The kind and the revision never change: another request gets another record.
   */
  public static final class Builder {
    private final TransferRecord from;
    private String attempt;
    private @Nullable ResolvedSource source;
    private @Nullable CloneChoice choice;
    private TransferState state;
    private @Nullable PhaseName phase;
    private @Nullable Explanation status;
    private @Nullable Explanation lastFault;
    private @Nullable Explanation warning;
    private WorkerStatus worker;
    private TransferProgress progress;
    private @Nullable String filledVolume;
    private Timeline timeline;

    private Builder(TransferRecord from) {
      this.from = from;
      attempt = from.attempt;
      source = from.source;
      choice = from.choice;
      state = from.state;
      phase = from.phase;
      status = from.status;
      lastFault = from.lastFault;
      warning = from.warning;
      worker = from.worker;
      progress = from.progress;
      filledVolume = from.filledVolume;
      timeline = from.timeline;
    }

    public Builder attempt(String attempt) {
      this.attempt = attempt;
      return this;
    }

    public Builder source(@Nullable ResolvedSource source) {
      this.source = source;
      return this;
    }

    public Builder choice(@Nullable CloneChoice choice) {
      this.choice = choice;
      return this;
    }

    public Builder state(TransferState state) {
      this.state = state;
      return this;
    }

    public Builder phase(@Nullable PhaseName phase) {
      this.phase = phase;
      return this;
    }

    public Builder status(@Nullable Explanation status) {
      this.status = status;
      return this;
    }

    public Builder lastFault(@Nullable Explanation lastFault) {
      this.lastFault = lastFault;
      return this;
    }

    public Builder warning(@Nullable Explanation warning) {
      this.warning = warning;
      return this;
    }

    public Builder worker(WorkerStatus worker) {
      this.worker = worker;
      return this;
    }

    public Builder progress(TransferProgress progress) {
      this.progress = progress;
      return this;
    }

    public Builder filledVolume(@Nullable String filledVolume) {
      this.filledVolume = filledVolume;
      return this;
    }

    public Builder timeline(Timeline timeline) {
      this.timeline = timeline;
      return this;
    }

    public TransferRecord build() {
      return new TransferRecord(
          from.kind,
          from.inPlace,
          from.revision,
          attempt,
          source,
          choice,
          state,
          phase,
          status,
          lastFault,
          warning,
          worker,
          progress,
          filledVolume,
          timeline);
    }
  }
}
