package io.decant.transfer.status;

import io.decant.api.Annotations;
import io.decant.kube.Pods;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferProgress;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.WorkerStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a claim shows of its transfer's record, for people and for other programs. */
public final class ClaimProjection {
  /** The faults that KubeVirt knows by name. It is told of any other as {@code Error}. */
  private static final Set<String> NAMED_FAULTS =
      Set.of(
          Reason.CHECKSUM_ERROR.text(),
          Reason.IMAGE_PULL_FAILED.text(),
          Reason.UNSCHEDULABLE.text());

  private final Map<String, @Nullable String> annotations = new HashMap<>();

  private ClaimProjection() {}

  /** Null removes an annotation. */
  static Map<String, @Nullable String> annotations(TransferRecord record) {
    var projection = new ClaimProjection();
    Annotations.RETIRED.forEach(key -> projection.put(key, null));
    projection.putStatus(record);
    projection.putProgress(record);
    projection.putWorker(record);
    if (record.kind() == TransferKind.CLONE) {
      projection.putClone(record);
    } else if (record.kind() == TransferKind.UPLOAD) {
      projection.put(Annotations.POD_READY, record.worker().ready());
    } else if (record.inPlace()) {
      projection.put(Annotations.LEGACY_IMPORT_STATUS, legacyStatus(record));
    }
    if (record.succeeded()) {
      // Removing the completion marks must not fetch the source again on the same authority.
      projection.put(Annotations.GRANT, null);
    }
    return projection.annotations;
  }

  /** The status of the Running condition. */
  public static boolean running(TransferRecord record) {
    return record.worker().running()
        && (record.state() == TransferState.RUNNING || record.isBecause(Reason.WAITING_FOR_UPLOAD));
  }

  /** The reason of the Running condition. */
  public static Optional<String> runningReason(TransferRecord record) {
    return Optional.ofNullable(record.status())
        .map(TransferRecord.Explanation::reason)
        .map(
            reason ->
                running(record)
                    ? "Pod is running"
                    : faulty(record) && !NAMED_FAULTS.contains(reason) ? "Error" : reason);
  }

  private void putStatus(TransferRecord record) {
    TransferRecord.Explanation status = record.status();
    TransferRecord.ResolvedSource source = record.source();
    PhaseName phase = record.phase();
    put(Annotations.STATE, record.state().text());
    put(Annotations.SOURCE, source == null ? null : source.description());
    put(Annotations.PHASE, phase == null ? null : phase.text());
    put(Annotations.TIMELINE, record.timeline().text());
    put(Annotations.REASON, status == null ? null : status.reason());
    put(Annotations.MESSAGE, status == null ? null : status.message());
    put(
        Annotations.FAILED_REQUEST,
        record.state() == TransferState.FAILED ? record.revision() : null);
    put(Annotations.RUNNING, running(record));
    put(Annotations.RUNNING_REASON, runningReason(record).orElse(null));
    put(Annotations.RUNNING_MESSAGE, status == null ? null : status.message());
  }

  private void putProgress(TransferRecord record) {
    TransferProgress progress = record.progress();
    put(
        Annotations.PROGRESS,
        record.succeeded() || progress.bytesDone() != null ? record.percentage() : null);
    put(Annotations.BYTES_DONE, progress.bytesDone());
    put(Annotations.BYTES_TOTAL, progress.bytesTotal());
    put(Annotations.BYTES_PER_SECOND, progress.bytesPerSecond());
    put(Annotations.PREALLOCATED, progress.preallocated() ? true : null);
  }

  private void putWorker(TransferRecord record) {
    WorkerStatus worker = record.worker();
    // Scripts and virtctl take this phase for the claim's, so it ends only with the transfer.
    boolean replacing = Pods.PENDING.equals(worker.phase()) && worker.restarts() > 0;
    boolean retried = (replacing || Pods.FAILED.equals(worker.phase())) && !record.state().over();
    put(
        Annotations.POD_PHASE,
        record.succeeded() ? Pods.SUCCEEDED : retried ? Pods.RUNNING : worker.phase());
    put(
        Annotations.POD_RESTARTS,
        worker.phase() == null && worker.restarts() == 0 ? null : worker.restarts());
    put(Annotations.IMPORT_POD, worker.pod());
    put(Annotations.PRIME_CLAIM, worker.temporaryClaim());
  }

  private void putClone(TransferRecord record) {
    CloneChoice choice = record.choice();
    TransferRecord.Explanation fault = faulty(record) ? record.status() : null;
    // Before there is a choice, the annotation is the user's wish.
    if (choice != null) {
      put(Annotations.CLONE_TYPE, choice.strategy().text());
      put(Annotations.CLONE_FALLBACK_REASON, choice.fallback());
    }
    put(Annotations.NODE_COPY, record.nodeCopy().orElse(null));
    put(Annotations.CLONE_PHASE, faulty(record) ? "Error" : record.phaseText());
    put(Annotations.CLONE_ERROR, fault == null ? null : fault.message());
    if (record.inPlace()) {
      put(Annotations.CLONE_OF, record.succeeded() ? true : null);
      put(Annotations.CLONING_PODS, record.worker().phase() == null ? null : "exist");
    }
  }

  private static @Nullable String legacyStatus(TransferRecord record) {
    return switch (record.state()) {
      case SUCCEEDED -> "Success";
      case FAILED -> "Failed";
      case WAITING, RUNNING, ERROR -> record.phase() == null ? null : "In-process";
    };
  }

  private static boolean faulty(TransferRecord record) {
    return record.state() == TransferState.ERROR || record.state() == TransferState.FAILED;
  }

  private void put(String key, @Nullable Object value) {
    annotations.put(key, value == null ? null : value.toString());
  }
}
