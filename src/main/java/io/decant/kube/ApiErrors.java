package io.decant.kube;

import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Stale;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Sorts the API server's refusals. */
public final class ApiErrors {
  private static final Pattern QUOTA =
      Pattern.compile("[\\w.-]+ \"[^\"]*\" is forbidden: (exceeded|failed) quota: ");

  private ApiErrors() {}

  /** The pass acted on an outdated view. Its next run sees the newer one; nothing is wrong. */
  public static boolean isStale(RuntimeException fault) {
    return fault instanceof Stale
        || (fault instanceof KubernetesClientException refusal
            && (refusal.getCode() == 409 || refusal.getCode() == 404));
  }

  /** Turns a halt, or a refusal by the API server, into the outcome that the user is shown. */
  public static Outcome outcomeOf(Supplier<Outcome> step) {
    try {
      return step.get();
    } catch (Halt halt) {
      return halt.outcome();
    } catch (KubernetesClientException refusal) {
      if (isStale(refusal)) {
        throw refusal;
      }
      return explain(refusal);
    }
  }

  /** The refusal in the server's own words, which name the quota or policy behind it. */
  public static Outcome.Explained explain(KubernetesClientException refusal) {
    Status status = refusal.getStatus();
    if (status == null || status.getMessage() == null) {
      return Reason.API_ERROR.outcome("The Kubernetes API did not answer.");
    }
    return (isQuota(status) ? Reason.ERR_EXCEEDED_QUOTA : Reason.API_ERROR)
        .outcome(status.getMessage());
  }

  /** Kubernetes has no code for this, only a fixed opening that no name or webhook can imitate. */
  private static boolean isQuota(Status status) {
    return Objects.equals(status.getCode(), 403) && QUOTA.matcher(status.getMessage()).lookingAt();
  }
}
