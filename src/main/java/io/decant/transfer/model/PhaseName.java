package io.decant.transfer.model;

/** The phases that plans are made of. */
public enum PhaseName {
  IMPORT("Import", "ImportInProgress"),
  UPLOAD("Upload", "UploadReady"),
  HOST_CLONE("HostClone", "CloneInProgress"),
  NODE_COPY("NodeCopy", "CloneInProgress"),
  SNAPSHOT("Snapshot", "SnapshotForSmartCloneInProgress"),
  SNAPSHOT_CLONE("SnapshotClone", "CloneFromSnapshotSourceInProgress"),
  CSI_CLONE("CSIClone", "CSICloneInProgress"),
  PREP_CLAIM("PrepClaim", "PrepClaimInProgress"),
  REBIND("Rebind", "RebindInProgress");

  private final String text;
  private final String activity;

  PhaseName(String text, String activity) {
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
}
