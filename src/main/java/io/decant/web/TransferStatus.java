package io.decant.web;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.plan.Stage;
import io.decant.plan.State;
import io.decant.plan.Timeline;
import io.decant.plan.Transfers;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import org.jspecify.annotations.Nullable;

/**
 * One transfer, as its claim's annotations record it. Any replica can therefore answer.
 *
 * @param phase the plan's current phase, or else Pending, Succeeded or Failed
 */
public record TransferStatus(
    String namespace,
    String name,
    String kind,
    @Nullable String source,
    @Nullable String strategy,
    String state,
    String phase,
    String progress,
    @Nullable Long bytesDone,
    @Nullable Long bytesTotal,
    @Nullable Long bytesPerSecond,
    long restarts,
    @Nullable String reason,
    @Nullable String message) {

  static TransferStatus of(Transfers.Seen seen) {
    PersistentVolumeClaim claim = seen.claim();
    State state = seen.state();
    return new TransferStatus(
        Meta.namespace(claim),
        Meta.name(claim),
        seen.kind(),
        Meta.annotation(claim, Annotations.SOURCE).orElse(null),
        Meta.annotation(claim, Annotations.CLONE_TYPE).orElse(null),
        state.text(),
        Timeline.phase(state, Stage.of(claim).map(Stage::text)),
        state == State.SUCCEEDED
            ? "100.0%"
            : Meta.annotation(claim, Annotations.PROGRESS).orElse("N/A"),
        Meta.number(claim, Annotations.BYTES_DONE).orElse(null),
        Meta.number(claim, Annotations.BYTES_TOTAL).orElse(null),
        Meta.number(claim, Annotations.BYTES_PER_SECOND).orElse(null),
        Meta.number(claim, Annotations.POD_RESTARTS).orElse(0L),
        Meta.annotation(claim, Annotations.REASON).orElse(null),
        Meta.annotation(claim, Annotations.MESSAGE).orElse(null));
  }
}
