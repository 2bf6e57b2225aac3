package io.decant.transfer.status;

import io.decant.api.Annotations;
import io.decant.kube.write.EventRecorder;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/** What events say of a transfer's record. */
@ApplicationScoped
public class TransferEvents {
  private final EventRecorder events;

  @Inject
  TransferEvents(EventRecorder events) {
    this.events = events;
  }

  /** Warns of a wait or fault that is no part of a healthy transfer, and of doubtful content. */
  public void warn(HasMetadata about, TransferRecord record) {
    TransferRecord.Explanation status = record.status();
    if (status != null && !Reason.routine(status.reason())) {
      events.warning(about, status.reason(), status.message());
    }
    TransferRecord.Explanation warning = record.warning();
    if (warning != null) {
      events.warning(about, warning.reason(), warning.message());
    }
  }

  /** The same, and tells of the transfer's end. */
  public void announce(PersistentVolumeClaim claim, TransferRecord record) {
    warn(claim, record);
    TransferRecord.Explanation status = record.status();
    if (status != null) {
      upstreamReason(record).ifPresent(reason -> events.warning(claim, reason, status.message()));
    }
    if (status != null && record.state().over()) {
      String reason = record.kind().verb() + record.state().text();
      if (record.succeeded()) {
        events.normal(claim, reason, status.message());
      } else {
        events.warning(claim, reason, status.message());
      }
    }
  }

  /** Programs such as Forklift know these events only by the reasons of KubeVirt's importer. */
  private static Optional<String> upstreamReason(TransferRecord record) {
    if (record.isBecause(Reason.TARGET_IN_USE)) {
      return Optional.of(record.kind().verb() + Reason.TARGET_IN_USE.text());
    }
    if (record.isBecause(Reason.CLONE_VALIDATION_FAILED)) {
      return Optional.of(Reason.ERR_INCOMPATIBLE_PVC.text());
    }
    boolean workerFailed = record.state() == TransferState.ERROR && record.lastFault() != null;
    return Optional.of("ErrImportFailed")
        .filter(_ -> workerFailed && record.kind() == TransferKind.IMPORT);
  }

  public void warnAlreadyFilled(HasMetadata about, String remedy) {
    events.warning(
        about,
        "AlreadyFilled",
        "The claim is filled, so neither "
            + Annotations.REPLACE
            + " nor a changed source has any effect. "
            + remedy);
  }
}
