package io.decant.transfer.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.kube.Pods;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.WorkerStatus;
import io.decant.transfer.request.StatusMarks;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class ClaimProjectionTest {
  private static boolean saysFilled(TransferRecord record) {
    Map<String, String> annotations = ClaimProjection.annotations(record);
    annotations.values().removeIf(Objects::isNull);
    return StatusMarks.sayFilled(
        new PersistentVolumeClaimBuilder()
            .withNewMetadata()
            .withAnnotations(annotations)
            .endMetadata()
            .build());
  }

  @Test
  void onlySuccessShowsAMarkOfSuccess() {
    for (TransferKind kind : TransferKind.values()) {
      for (boolean inPlace : List.of(true, false)) {
        TransferRecord rebinding =
            TransferRecord.begin(kind, inPlace, "r", "a")
                .edit()
                .phase(PhaseName.REBIND)
                .worker(WorkerStatus.NONE.inPhase(Pods.RUNNING))
                .build();

        assertThat(Reason.values())
            .noneMatch(reason -> saysFilled(rebinding.after(reason.outcome("Why."))));
        assertThat(saysFilled(rebinding.after(Outcome.done()))).isTrue();
      }
    }
  }

  @Test
  void aFaultStaysWhileTheNextWorkerStartsButHidesNoOtherCause() {
    TransferRecord faulty =
        TransferRecord.begin(TransferKind.IMPORT, true, "r", "a")
            .edit()
            .lastFault(new TransferRecord.Explanation("HttpError", "404."))
            .build();

    assertThat(
            ClaimProjection.annotations(faulty.after(Reason.WORKER_STARTING.outcome("Starting."))))
        .containsEntry(Annotations.STATE, "Error")
        .containsEntry(Annotations.REASON, "HttpError")
        .containsEntry(Annotations.RUNNING_REASON, "Error");
    assertThat(ClaimProjection.annotations(faulty.after(Reason.UNSCHEDULABLE.outcome("No node."))))
        .containsEntry(Annotations.STATE, "Waiting")
        .containsEntry(Annotations.RUNNING_REASON, "Unschedulable");
  }
}
