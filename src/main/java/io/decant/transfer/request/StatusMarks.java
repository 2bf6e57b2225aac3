package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.transfer.model.TransferState;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Status annotations as a user's input: they close a request, and removing them opens it again. */
public final class StatusMarks {
  /** Decant's, and those of every era of upstream. */
  private static final Map<String, String> SUCCESS =
      Map.ofEntries(
          Map.entry(Annotations.STATE, TransferState.SUCCEEDED.text()),
          Map.entry(Annotations.POD_PHASE, Pods.SUCCEEDED),
          Map.entry(Annotations.CLONE_PHASE, "Succeeded"),
          Map.entry(Annotations.CLONE_OF, "true"),
          Map.entry(Annotations.LEGACY_IMPORT_STATUS, "Success"),
          Map.entry(Annotations.IMPORT + "pod.phase", Pods.SUCCEEDED),
          Map.entry(Annotations.LEGACY_IMPORT + "pod.phase", Pods.SUCCEEDED));

  private StatusMarks() {}

  public static boolean sayFilled(PersistentVolumeClaim claim) {
    return !ofSuccess(claim).isEmpty();
  }

  /** The keys of the annotations that say so. */
  public static List<String> ofSuccess(PersistentVolumeClaim claim) {
    return Stream.concat(
            Stream.of(Annotations.POPULATED_FOR).filter(key -> Meta.has(claim, key)),
            SUCCESS.entrySet().stream()
                .filter(mark -> Meta.is(claim, mark.getKey(), mark.getValue()))
                .map(Map.Entry::getKey))
        .sorted()
        .toList();
  }

  /** A failure is final until the user changes the request or removes the state annotation. */
  public static boolean sayFailed(PersistentVolumeClaim claim, String revision) {
    return Meta.has(claim, Annotations.REASON)
        ? !askForRetry(claim) && Meta.is(claim, Annotations.FAILED_REQUEST, revision)
        : Meta.is(claim, Annotations.LEGACY_IMPORT_STATUS, "Failed");
  }

  public static boolean askForRetry(PersistentVolumeClaim claim) {
    return !Meta.is(claim, Annotations.STATE, TransferState.FAILED.text());
  }

  /** Whether Decant began on the claim, and neither finished nor was told to forget it. */
  public static boolean sayUnfinished(PersistentVolumeClaim claim) {
    return Meta.has(claim, Annotations.STATE) && !sayFilled(claim);
  }
}
