package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.cluster.Pods;
import io.decant.plan.Completion;
import io.decant.plan.Stage;
import io.decant.plan.State;
import io.decant.plan.Waits;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Derives a DataVolume's status from its claim, or from the reason why it has none. */
final class VolumeStatus {
  private static final String QUOTA = "ErrExceededQuota";
  private static final String LEGACY_WAIT = "WaitForFirstConsumer";

  private final DataVolume volume;
  private final DataVolume.Status before;

  VolumeStatus(DataVolume volume) {
    this.volume = volume;
    this.before = volume.status();
  }

  DataVolume.Status withoutClaim(Outcome.Explained why) {
    boolean failed = why instanceof Outcome.Failed;
    boolean claimRefused = why.reason().equals(QUOTA) || why.reason().equals("ErrClaimNotValid");
    return new DataVolume.Status(
        before.claimName(),
        volume.succeeded() ? DataVolume.SUCCEEDED : failed ? DataVolume.FAILED : "Pending",
        Objects.requireNonNullElse(before.progress(), "N/A"),
        before.restartCount(),
        List.of(
            condition("Bound", false, claimRefused ? why.reason() : "NotFound", why.message()),
            condition("Ready", false, why.reason(), why.message()),
            condition("Running", false, failed ? "Error" : why.reason(), why.message())));
  }

  /** {@code awaitsConsumer} is what the claim's class and annotations imply. */
  DataVolume.Status of(PersistentVolumeClaim claim, boolean awaitsConsumer) {
    String phase = phase(claim, awaitsConsumer);
    boolean succeeded = phase.equals(DataVolume.SUCCEEDED);
    boolean running = !succeeded && Meta.flag(claim, Annotations.RUNNING);
    String reason = Meta.annotation(claim, Annotations.REASON).orElse(phase);
    String message =
        Claims.lost(claim)
            ? "The claim has lost its volume."
            : succeeded
                ? "The claim is filled."
                : Meta.annotation(claim, Annotations.MESSAGE)
                    .orElse("Waiting for the claim to be filled.");
    return new DataVolume.Status(
        Meta.name(claim),
        phase,
        succeeded ? "100.0%" : Meta.annotation(claim, Annotations.PROGRESS).orElse("N/A"),
        Meta.number(claim, Annotations.POD_RESTARTS)
            .filter(count -> count > 0)
            .orElse(before.restartCount()),
        List.of(
            bound(claim, reason, message),
            condition(
                "Ready",
                succeeded,
                succeeded ? "Succeeded" : running ? "TransferRunning" : reason,
                message),
            condition(
                "Running",
                running,
                succeeded
                    ? "Completed"
                    : Meta.annotation(claim, Annotations.RUNNING_REASON).orElse(phase),
                message)));
  }

  private String phase(PersistentVolumeClaim claim, boolean awaitsConsumer) {
    if (volume.succeeded()) {
      return DataVolume.SUCCEEDED;
    }
    if (Claims.lost(claim) || State.of(claim).equals(Optional.of(State.FAILED))) {
      return DataVolume.FAILED;
    }
    boolean filled = !Origins.named(volume) || Completion.marked(claim);
    if (filled && (Claims.bound(claim) || Meta.has(claim, Annotations.POPULATED_FOR))) {
      return DataVolume.SUCCEEDED;
    }
    boolean populated = claim.getSpec().getDataSourceRef() != null;
    if (!Origins.named(volume)) {
      return awaitsConsumer ? "PendingPopulation" : "Pending";
    }
    if (Meta.is(claim, Annotations.REASON, Waits.FOR_CONSUMER)) {
      return populated ? "PendingPopulation" : LEGACY_WAIT;
    }
    // KubeVirt keeps the pod that binds the claim for as long as this phase lasts.
    if (LEGACY_WAIT.equals(before.phase())
        && !Claims.bound(claim)
        && !Meta.has(claim, Annotations.BIND_IMMEDIATELY)) {
      return LEGACY_WAIT;
    }
    return transferPhase(claim, filled);
  }

  private String transferPhase(PersistentVolumeClaim claim, boolean filled) {
    if (State.of(claim).isEmpty() && !filled) {
      return Claims.bound(claim) ? "PVCBound" : "Pending";
    }
    Optional<Stage> stage = filled ? Optional.of(Stage.REBIND) : Stage.of(claim);
    if (Origins.cloning(volume)) {
      return stage.map(Stage::activity).orElse("CloneScheduled");
    }
    if (Origins.uploading(volume)) {
      boolean ready =
          stage.equals(Optional.of(Stage.REBIND)) || Meta.flag(claim, Annotations.POD_READY);
      return ready ? Stage.UPLOAD.activity() : "UploadScheduled";
    }
    boolean begun =
        stage.equals(Optional.of(Stage.REBIND))
            || Stage.IMPORT.activity().equals(before.phase())
            || Meta.annotation(claim, Annotations.POD_PHASE)
                .filter(pod -> !pod.equals(Pods.PENDING))
                .isPresent();
    return begun ? Stage.IMPORT.activity() : "ImportScheduled";
  }

  private Condition bound(PersistentVolumeClaim claim, String reason, String message) {
    if (Claims.bound(claim)) {
      return condition("Bound", true, "Bound", "PVC " + Meta.name(claim) + " Bound");
    }
    if (Claims.lost(claim)) {
      return condition("Bound", false, "ClaimLost", message);
    }
    return reason.equals(QUOTA)
        ? condition("Bound", false, QUOTA, message)
        : condition("Bound", false, "Pending", "PVC " + Meta.name(claim) + " Pending");
  }

  private Condition condition(String type, boolean holds, String reason, String message) {
    return Condition.of(before.conditions(), type, holds, reason, message);
  }
}
