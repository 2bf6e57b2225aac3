package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.kube.cache.Misspellings;
import io.decant.kube.write.Patch;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.status.ClaimProjection;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What a DataVolume shows of its claim and that claim's record, or of why it has no claim. */
final class DataVolumeProjection {
  private static final String LEGACY_WAIT = "WaitForFirstConsumer";

  private final DataVolume volume;
  private final DataVolume.Status before;

  DataVolumeProjection(DataVolume volume) {
    this.volume = volume;
    this.before = volume.status();
  }

  /** The labels and annotations that other programs look for on the DataVolume itself. */
  static Patch metadata(
      DataVolume volume, PersistentVolumeClaim claim, Optional<TransferRecord> record) {
    Map<String, String> annotations = new HashMap<>();
    record
        .map(TransferRecord::choice)
        .ifPresent(choice -> annotations.put(Annotations.CLONE_TYPE, choice.strategy().text()));
    if (Claims.bound(claim)
        && Meta.is(claim, Annotations.POPULATED_FOR, Meta.name(volume))
        && !Meta.has(volume, Annotations.PRE_POPULATED)) {
      annotations.put(Annotations.PRE_POPULATED, Meta.name(claim));
    }
    return new Patch()
        .annotations(volume, annotations)
        .labels(
            volume,
            Labels.instanceHints(volume).isEmpty() ? Labels.instanceHints(claim) : Map.of());
  }

  DataVolume.Status withoutClaim(Outcome.Explained why) {
    boolean retrying =
        before.restartCount() != null
            && Condition.find(before.conditions(), "Ready")
                .filter(ready -> Reason.kindOf(String.valueOf(ready.reason())) == Reason.Kind.ERROR)
                .isPresent();
    // That the next pod is on its way to measure the source does not mean that the fault has
    // passed.
    if (retrying && Reason.routine(why.reason())) {
      return before;
    }
    String message = Remedies.appendTo(why);
    boolean failed = why instanceof Outcome.Failed;
    boolean claimRefused = why.is(Reason.ERR_EXCEEDED_QUOTA) || why.is(Reason.ERR_CLAIM_NOT_VALID);
    return new DataVolume.Status(
        before.claimName(),
        volume.succeeded() ? DataVolume.SUCCEEDED : failed ? DataVolume.FAILED : "Pending",
        Objects.requireNonNullElse(before.progress(), "N/A"),
        before.restartCount(),
        List.of(
            condition("Bound", false, claimRefused ? why.reason() : "NotFound", message),
            ready(false, why.reason(), message),
            condition("Running", false, failed ? "Error" : why.reason(), message)));
  }

  /**
   * The status beside a claim.
   *
   * @param record empty if a provisioner or someone else's populator fills the claim
   * @param unbound why such a claim has no volume
   */
  DataVolume.Status of(
      PersistentVolumeClaim claim,
      Optional<TransferRecord> record,
      Optional<Outcome.Explained> unbound) {
    String phase =
        phase(
            claim,
            record,
            unbound.filter(why -> why.is(Reason.WAIT_FOR_FIRST_CONSUMER)).isPresent());
    boolean succeeded = phase.equals(DataVolume.SUCCEEDED);
    boolean running = record.filter(ClaimProjection::running).isPresent();
    Optional<TransferRecord.Explanation> status =
        record.map(TransferRecord::status).or(() -> unbound.map(TransferRecord.Explanation::of));
    String reason = status.map(TransferRecord.Explanation::reason).orElse(phase);
    String message =
        Claims.lost(claim) && !Meta.has(claim, Annotations.MOVE)
            ? "The claim has lost its volume."
            : succeeded
                ? "The claim is filled."
                : status
                    .map(TransferRecord.Explanation::message)
                    .orElse("Waiting for the claim to be filled.");
    return new DataVolume.Status(
        Meta.name(claim),
        phase,
        succeeded ? "100.0%" : record.map(TransferRecord::percentage).orElse("N/A"),
        record
            .map(found -> found.worker().restarts())
            .filter(count -> count > Objects.requireNonNullElse(before.restartCount(), 0L))
            .orElse(before.restartCount()),
        List.of(
            bound(claim, reason, message),
            ready(
                succeeded, succeeded ? "Succeeded" : running ? "TransferRunning" : reason, message),
            condition(
                "Running",
                running,
                succeeded
                    ? Reason.COMPLETED.text()
                    : record.flatMap(ClaimProjection::runningReason).orElse(phase),
                succeeded
                    ? DataVolumeSources.kind(volume).verb() + " Complete. " + message
                    : message)));
  }

  private String phase(
      PersistentVolumeClaim claim, Optional<TransferRecord> found, boolean awaitsConsumer) {
    if (volume.succeeded()) {
      return DataVolume.SUCCEEDED;
    }
    TransferRecord record = found.orElse(null);
    if (Claims.lost(claim) || (record != null && record.state() == TransferState.FAILED)) {
      return DataVolume.FAILED;
    }
    boolean filled = record == null ? !DataVolumeSources.named(volume) : record.succeeded();
    if (filled && (Claims.bound(claim) || Meta.has(claim, Annotations.POPULATED_FOR))) {
      return DataVolume.SUCCEEDED;
    }
    if (record == null) {
      return awaitsConsumer && filled ? "PendingPopulation" : "Pending";
    }
    if (record.isBecause(Reason.WAIT_FOR_FIRST_CONSUMER)) {
      return record.inPlace() ? LEGACY_WAIT : "PendingPopulation";
    }
    // KubeVirt keeps the pod that binds the claim for as long as this phase lasts.
    if (LEGACY_WAIT.equals(before.phase())
        && !Claims.bound(claim)
        && !ClaimOptions.of(claim).bindImmediately()) {
      return LEGACY_WAIT;
    }
    if (record.timeline().marks().isEmpty() && !filled) {
      return Claims.bound(claim) ? "PVCBound" : "Pending";
    }
    return transferPhase(record);
  }

  private String transferPhase(TransferRecord record) {
    PhaseName phase = record.succeeded() ? PhaseName.REBIND : record.phase();
    boolean rebinding = phase == PhaseName.REBIND;
    return switch (record.kind()) {
      case CLONE, MOVE -> phase == null ? "CloneScheduled" : phase.activity();
      case UPLOAD ->
          rebinding || record.worker().ready() ? PhaseName.UPLOAD.activity() : "UploadScheduled";
      case IMPORT ->
          rebinding || record.worker().begun() || PhaseName.IMPORT.activity().equals(before.phase())
              ? PhaseName.IMPORT.activity()
              : "ImportScheduled";
    };
  }

  private Condition bound(PersistentVolumeClaim claim, String reason, String message) {
    if (Claims.bound(claim)) {
      return condition("Bound", true, "Bound", "PVC " + Meta.name(claim) + " Bound");
    }
    if (Claims.lost(claim) && Meta.has(claim, Annotations.MOVE)) {
      return condition("Bound", false, "Moving", "The claim's data is being moved.");
    }
    if (Claims.lost(claim)) {
      return condition("Bound", false, "ClaimLost", message);
    }
    return reason.equals(Reason.ERR_EXCEEDED_QUOTA.text())
        ? condition("Bound", false, reason, message)
        : condition("Bound", false, "Pending", "PVC " + Meta.name(claim) + " Pending");
  }

  private Condition ready(boolean holds, String reason, String message) {
    return condition(
        "Ready",
        holds,
        reason,
        message + Misspellings.of(volume).map(warning -> " " + warning).orElse(""));
  }

  private Condition condition(String type, boolean holds, String reason, String message) {
    return Condition.of(before.conditions(), type, holds, reason, message);
  }
}
