package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;
import java.util.stream.Stream;

/** The phases that plans are made of. */
public enum Stage {
  IMPORT("Import", "ImportInProgress"),
  UPLOAD("Upload", "UploadReady"),
  HOST_CLONE("HostClone", "CloneInProgress"),
  SNAPSHOT("Snapshot", "SnapshotForSmartCloneInProgress"),
  SNAPSHOT_CLONE("SnapshotClone", "CloneFromSnapshotSourceInProgress"),
  CSI_CLONE("CSIClone", "CSICloneInProgress"),
  PREP_CLAIM("PrepClaim", "PrepClaimInProgress"),
  REBIND("Rebind", "RebindInProgress");

  private final String text;
  private final String activity;

  Stage(String text, String activity) {
    this.text = text;
    this.activity = activity;
  }

  /** As a claim's annotations name it. */
  public String text() {
    return text;
  }

  /** As a DataVolume's phase and an event's reason name it. */
  public String activity() {
    return activity;
  }

  public static Optional<Stage> of(HasMetadata claim) {
    return Stream.of(values())
        .filter(stage -> Meta.is(claim, Annotations.PHASE, stage.text))
        .findAny();
  }
}
