package io.decant.transfer.pod;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;

class WorkerStatusReaderTest {
  private static WorkerState diagnose(String status, String warning) {
    Pod pod =
        Serialization.SERIALIZATION.unmarshal(
            "---\n{apiVersion: v1, kind: Pod, metadata: {name: worker, creationTimestamp: '2030-01-01T00:00:00Z'}, spec: {}, status: {"
                + status
                + "}}",
            Pod.class);
    return WorkerStatusReader.of(pod, Meta.text(warning));
  }

  private static String ended(int exitCode, String message) {
    return "phase: Running, containerStatuses: [{name: worker, state: {terminated: {exitCode: %d, message: '%s'}}}]"
        .formatted(exitCode, message);
  }

  @Test
  void aCleanExitIsNoSuccessWithoutTheWorkersWord() {
    assertThat(diagnose(ended(0, ""), "")).isInstanceOf(WorkerState.Crashed.class);
    assertThat(diagnose("phase: Succeeded", "")).isInstanceOf(WorkerState.Crashed.class);
  }

  @Test
  void anEvictionIsACrashInTheKubeletsWords() {
    assertThat(diagnose("phase: Failed, message: The node was low on memory", ""))
        .isInstanceOfSatisfying(
            WorkerState.Crashed.class,
            crash -> assertThat(crash.why().message()).contains("low on memory"));
  }

  @Test
  void aCopysOwnKeyIsNotReportedMissing() {
    assertThat(diagnose("phase: Pending", "secret \"worker\" not found"))
        .extracting("why.reason")
        .isEqualTo(Reason.WORKER_STARTING.text());
    assertThat(diagnose("phase: Pending", "configmap \"ca\" not found"))
        .extracting("why.reason")
        .isEqualTo("ConfigMapNotFound");
  }
}
