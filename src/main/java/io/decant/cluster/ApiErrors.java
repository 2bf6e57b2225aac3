package io.decant.cluster;

import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClientException;

/** Sorts the API server's refusals. */
public final class ApiErrors {
  private ApiErrors() {}

  /** The pass acted on an outdated view. Its next run sees the newer one; nothing is wrong. */
  public static boolean isStale(RuntimeException fault) {
    return fault instanceof Stale
        || (fault instanceof KubernetesClientException refusal
            && (refusal.getCode() == 409 || refusal.getCode() == 404));
  }

  /** The refusal in the server's own words, which name the quota or policy behind it. */
  public static Outcome.Retry explain(KubernetesClientException refusal) {
    Status status = refusal.getStatus();
    if (status == null || status.getMessage() == null) {
      return new Outcome.Retry("ApiError", "The Kubernetes API did not answer.");
    }
    String message = status.getMessage();
    return new Outcome.Retry(message.contains("quota") ? "ErrExceededQuota" : "ApiError", message);
  }
}
