package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.cluster.Pods;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Map;
import java.util.Optional;

/** The marks, Decant's and those of every era of upstream, that close a request. */
public final class Completion {
  private static final Map<String, String> SUCCESS =
      Map.of(
          Annotations.STATE,
          State.SUCCEEDED.text(),
          Annotations.POD_PHASE,
          Pods.SUCCEEDED,
          Annotations.CLONE_PHASE,
          "Succeeded",
          Annotations.CLONE_OF,
          "true",
          Annotations.LEGACY_IMPORT_STATUS,
          "Success",
          Annotations.IMPORT + "pod.phase",
          Pods.SUCCEEDED,
          Annotations.LEGACY_IMPORT + "pod.phase",
          Pods.SUCCEEDED);

  private Completion() {}

  /** A populator's claim without a volume holds nothing, whatever marks its manifest carried. */
  public static boolean filled(PersistentVolumeClaim claim, Adapter.Ask ask) {
    return (ask.inPlace() || Claims.volumeName(claim).isPresent()) && marked(claim);
  }

  public static boolean marked(PersistentVolumeClaim claim) {
    return Meta.has(claim, Annotations.POPULATED_FOR)
        || SUCCESS.entrySet().stream()
            .anyMatch(mark -> Meta.is(claim, mark.getKey(), mark.getValue()));
  }

  /** A failure is final until the user changes the request or removes the state annotation. */
  static boolean failed(PersistentVolumeClaim claim, Adapter.Ask ask) {
    return Meta.annotation(claim, Annotations.FAILED_REQUEST)
        .map(
            revision ->
                revision.equals(ask.revision())
                    && State.of(claim).equals(Optional.of(State.FAILED)))
        .orElseGet(() -> Meta.is(claim, Annotations.LEGACY_IMPORT_STATUS, "Failed"));
  }
}
