package io.decant.transfer.model;

import io.decant.kube.Pods;
import org.jspecify.annotations.Nullable;

/**
 * The pod that writes a transfer's claim.
 *
 * @param phase of this attempt's latest pod; null before its first
 * @param restarts how often a pod took the place of one that had got going
 * @param evictions how many of those pods were evicted
 * @param ready whether it waits for an upload, or is taking one
 * @param pod its name, for an import
 * @param temporaryClaim the claim that an image is written to, unless that is done in place
 */
public record WorkerStatus(
    @Nullable String phase,
    long restarts,
    long evictions,
    boolean ready,
    @Nullable String pod,
    @Nullable String temporaryClaim) {

  public static final WorkerStatus NONE = new WorkerStatus(null, 0, 0, false, null, null);

  /** Whether the pod got past Pending. */
  public boolean begun() {
    return phase != null && !phase.equals(Pods.PENDING);
  }

  public boolean running() {
    return Pods.RUNNING.equals(phase);
  }

  /** With no pod, and the one before it counted if it had got going. */
  public WorkerStatus replaced() {
    return new WorkerStatus(
        null, restarts + (begun() ? 1 : 0), evictions, false, pod, temporaryClaim);
  }

  public WorkerStatus withEvictions(long count) {
    return new WorkerStatus(phase, restarts, count, ready, pod, temporaryClaim);
  }

  public WorkerStatus inPhase(@Nullable String next) {
    return new WorkerStatus(next, restarts, evictions, ready, pod, temporaryClaim);
  }

  public WorkerStatus withReady(boolean next) {
    return new WorkerStatus(phase, restarts, evictions, next, pod, temporaryClaim);
  }

  public WorkerStatus withPod(String name) {
    return new WorkerStatus(phase, restarts, evictions, ready, name, temporaryClaim);
  }

  public WorkerStatus withTemporaryClaim(String name) {
    return new WorkerStatus(phase, restarts, evictions, ready, pod, name);
  }
}
