package io.decant.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;
import java.util.TreeMap;

/** Label keys, and the labels on everything that Decant makes. */
public final class Labels {
  public static final String OWNED_BY = "cdi.kubevirt.io/OwnedByUID";
  public static final String COMPONENT = "cdi.kubevirt.io";
  public static final String FILLING_UP_ALERT = "alerts.k8s.io/KubePersistentVolumeFillingUp";

  public static final String NO_BACKUP = "velero.io/exclude-from-backup";
  public static final String VERSION = "0.1.0";

  public static final Map<String, String> COMMON =
      Map.of(
          "app", "containerized-data-importer",
          "app.kubernetes.io/component", "storage",
          "app.kubernetes.io/managed-by", "decant",
          "app.kubernetes.io/part-of", "decant",
          "app.kubernetes.io/version", VERSION);

  private Labels() {}

  /** The labels that say how a virtual machine should run a disk. They travel with its data. */
  public static Map<String, String> instanceHints(HasMetadata object) {
    Map<String, String> hints = new TreeMap<>(Meta.labels(object));
    hints
        .keySet()
        .removeIf(
            key ->
                !key.matches(
                    "instancetype[.]kubevirt[.]io/default-(instancetype|preference)(-kind)?"));
    return hints;
  }

  /**
   * Those and KubeVirt's other labels, which describe an image. Decant's own are not among them.
   */
  public static Map<String, String> ofImage(HasMetadata object) {
    Map<String, String> labels = new TreeMap<>(Meta.labels(object));
    labels.keySet().removeIf(key -> !key.matches("(?!cdi[.])([^/]+[.])?kubevirt[.]io/.+"));
    return labels;
  }
}
