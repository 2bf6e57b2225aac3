package io.decant.transfer.status;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.Timeline;
import io.decant.transfer.model.TransferProgress;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.WorkerStatus;
import io.decant.transfer.request.RequestAdapter;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;

/**
 * Reads the status annotations of a claim that has no record. A tenant may have written them, so
 * they fill only fields that are shown: no source to read, attempt or volume comes from here.
 */
public final class UnsignedStatus {
  private UnsignedStatus() {}

  /** For a transfer that has ended, in that state. */
  public static TransferRecord read(
      PersistentVolumeClaim claim, RequestAdapter.Summary request, TransferState state) {
    String fallback = Meta.annotation(claim, Annotations.CLONE_FALLBACK_REASON).orElse(null);
    String message = Meta.annotation(claim, Annotations.MESSAGE).orElse("");
    ClaimOptions options = ClaimOptions.of(claim);
    return TransferRecord.begin(request.kind(), request.inPlace(), request.revision(), "")
        .edit()
        .state(state)
        .source(
            Meta.annotation(claim, Annotations.SOURCE)
                .map(text -> new TransferRecord.ResolvedSource(text, null, null))
                .orElse(null))
        .choice(
            options
                .cloneType()
                .map(
                    strategy ->
                        new CloneChoice(strategy, options.cloneInUse(), fallback, false, null))
                .orElse(null))
        .status(
            Meta.annotation(claim, Annotations.REASON)
                .map(reason -> new TransferRecord.Explanation(reason, message))
                .orElse(null))
        .worker(worker(claim))
        .progress(
            new TransferProgress(
                Meta.number(claim, Annotations.BYTES_DONE).orElse(null),
                Meta.number(claim, Annotations.BYTES_TOTAL).orElse(null),
                Meta.number(claim, Annotations.BYTES_PER_SECOND).orElse(null),
                false))
        .timeline(timeline(claim))
        .build();
  }

  public static WorkerStatus worker(PersistentVolumeClaim claim) {
    return new WorkerStatus(
        null, Meta.number(claim, Annotations.POD_RESTARTS).orElse(0L), 0, false, null, null);
  }

  public static Timeline timeline(PersistentVolumeClaim claim) {
    return Timeline.parse(Meta.annotation(claim, Annotations.TIMELINE).orElse(""));
  }
}
