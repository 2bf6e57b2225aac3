package io.decant.plan.phase;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Json;
import io.decant.api.Meta;
import io.decant.plan.Waits;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
  private static Run diagnose(String status, String warning) {
    Pod pod =
        Json.SERIALIZATION.unmarshal(
            "---\n{apiVersion: v1, kind: Pod, metadata: {name: worker, creationTimestamp: '2030-01-01T00:00:00Z'}, spec: {}, status: {"
                + status
                + "}}",
            Pod.class);
    return Diagnosis.of(pod, Meta.text(warning));
  }

  private static String ended(int exitCode, String message) {
    return "phase: Running, containerStatuses: [{name: worker, state: {terminated: {exitCode: %d, message: '%s'}}}]"
        .formatted(exitCode, message);
  }

  @Test
  void aCleanExitIsNoSuccessWithoutTheWorkersWord() {
    assertThat(diagnose(ended(0, ""), "")).isInstanceOf(Run.Crashed.class);
    assertThat(diagnose("phase: Succeeded", "")).isInstanceOf(Run.Crashed.class);
  }

  @Test
  void anEvictionIsACrashInTheKubeletsWords() {
    assertThat(diagnose("phase: Failed, message: The node was low on memory", ""))
        .isInstanceOfSatisfying(
            Run.Crashed.class, crash -> assertThat(crash.message()).contains("low on memory"));
  }

  @Test
  void aCopysOwnKeyIsNotReportedMissing() {
    assertThat(diagnose("phase: Pending", "secret \"worker\" not found"))
        .extracting("why.reason")
        .isEqualTo(Waits.FOR_WORKER);
    assertThat(diagnose("phase: Pending", "configmap \"ca\" not found"))
        .extracting("why.reason")
        .isEqualTo("ConfigMapNotFound");
  }
}
