package io.decant.local;

import io.decant.api.Meta;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.local.volume.VolumeReclaimer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The marks that Kubernetes' first dynamic provisioner, of 2015, left on claims and volumes. */
@ApplicationScoped
public class AnnotationProtocol {
  static final String CLASS = "volume.alpha.kubernetes.io/storage-class";
  static final String REQUIRED = "volume.experimental.kubernetes.io/provisioning-required";
  static final String COMPLETED = "volume.experimental.kubernetes.io/provisioning-completed";
  static final String ERROR = "decant.io/provisioningError";

  private final Writes writes;

  @Inject
  AnnotationProtocol(Writes writes) {
    this.writes = writes;
  }

  public static boolean isAskedBy(PersistentVolumeClaim claim) {
    return Meta.has(claim, CLASS);
  }

  public static boolean isCompleted(HasMetadata object) {
    return Meta.is(object, REQUIRED, COMPLETED);
  }

  public static boolean awaitsStorage(PersistentVolume volume) {
    return Meta.has(volume, REQUIRED) && !isCompleted(volume);
  }

  public static Map<String, String> marksOfNewVolume(PersistentVolumeClaim claim) {
    return Map.of(CLASS, Meta.annotations(claim).getOrDefault(CLASS, ""), REQUIRED, "true");
  }

  /** A claim is completed once its volume exists. */
  public void complete(PersistentVolumeClaim claim, PersistentVolume volume) {
    if (isAskedBy(claim) && Meta.has(volume, REQUIRED)) {
      writes.annotate(claim, Map.of(REQUIRED, COMPLETED));
    }
  }

  /** A volume is completed once its storage exists. */
  public void complete(PersistentVolume volume) {
    Map<String, @Nullable String> marks = new HashMap<>();
    marks.put(REQUIRED, COMPLETED);
    marks.put(ERROR, null);
    writes.annotate(volume, marks);
  }

  /**
   * Kubernetes turns the phase back to Bound at once, so it is set once for each message, and not
   * before the binding, which would race with it.
   */
  public void fail(PersistentVolume volume, String message) {
    if (VolumeReclaimer.phase(volume).equals("Bound") && !Meta.is(volume, ERROR, message.strip())) {
      writes.patchStatus(
          writes.annotate(volume, Map.of(ERROR, message)),
          new Patch().set("Failed", "status", "phase").set(message, "status", "message"));
    }
  }
}
