package io.decant.move;

import io.decant.api.Condition;
import io.decant.api.VolumeMove;
import io.decant.kube.cache.CacheView;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import java.util.List;
import java.util.Optional;

/** One pass over one VolumeMove. It notes how far the move has got, for its status. */
final class MovePass {
  /** The phases of a move that has not ended. */
  enum Phase {
    PENDING("Pending"),
    COPYING_AHEAD("CopyingAhead"),
    WAITING_FOR_POD("WaitingForPod"),
    COPYING("Copying"),
    REBINDING("Rebinding");

    final String text;

    Phase(String text) {
      this.text = text;
    }
  }

  private final VolumeMove move;
  private final CacheView view;
  private Phase phase = Phase.PENDING;
  private String progress = "N/A";

  MovePass(VolumeMove move, CacheView view) {
    this.move = move;
    this.view = view;
  }

  VolumeMove move() {
    return move;
  }

  CacheView view() {
    return view;
  }

  void enter(Phase next) {
    phase = next;
  }

  /** What the pipeline says of a copy that has not been cleaned up after yet. */
  Outcome.Explained follow(Optional<TransferRecord> copy) {
    copy.ifPresent(record -> progress = record.percentage());
    TransferRecord.Explanation status =
        copy.filter(record -> !record.succeeded()).map(TransferRecord::status).orElse(null);
    if (status == null) {
      return Reason.IN_PROGRESS.outcome("The data is being copied.");
    }
    return copy.orElseThrow().state() == TransferState.FAILED
        ? new Outcome.Failed(status.reason(), status.message())
        : new Outcome.Waiting(status.reason(), status.message());
  }

  VolumeMove.Status status(Outcome outcome) {
    List<Condition> before = move.status().conditions();
    if (!(outcome instanceof Outcome.Explained why)) {
      return new VolumeMove.Status(
          VolumeMove.SUCCEEDED,
          "100.0%",
          List.of(
              Condition.of(
                  before,
                  Condition.COMPLETE,
                  true,
                  Reason.COMPLETED.text(),
                  "The claim is where it was asked to be.")));
    }
    return new VolumeMove.Status(
        why instanceof Outcome.Failed ? VolumeMove.FAILED : phase.text,
        progress,
        List.of(
            Condition.of(before, Condition.COMPLETE, false, why.reason(), Remedies.appendTo(why))));
  }
}
