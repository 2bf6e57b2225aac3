package io.decant.local;

import io.decant.api.Meta;
import io.decant.kube.write.Patch;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.util.List;

/**
 * Keeps a new volume from binding until its storage is mountable. Kubernetes has no field for that,
 * but it binds only a volume that has the claim's access modes. So the volume is created with
 * another mode, and its real ones wait in an annotation.
 */
public final class BindingHold {
  private static final String ACCESS_MODES = "decant.io/accessModes";
  private static final String ONE_POD = "ReadWriteOncePod";

  private BindingHold() {}

  public static PersistentVolume on(PersistentVolume volume) {
    List<String> modes = volume.getSpec().getAccessModes();
    return volume
        .edit()
        .editMetadata()
        .addToAnnotations(ACCESS_MODES, String.join(",", modes))
        .endMetadata()
        .editSpec()
        .withAccessModes(modes.contains(ONE_POD) ? "ReadOnlyMany" : ONE_POD)
        .endSpec()
        .build();
  }

  public static boolean isOn(PersistentVolume volume) {
    return Meta.has(volume, ACCESS_MODES);
  }

  public static Patch release(PersistentVolume volume) {
    return new Patch()
        .set(
            Meta.annotation(volume, ACCESS_MODES).orElseThrow().split(",", -1),
            "spec",
            "accessModes")
        .set(null, "metadata", "annotations", ACCESS_MODES);
  }
}
