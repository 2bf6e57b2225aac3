package io.decant.api;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fields of Kubernetes' VolumeSnapshotContent that Decant uses. */
@Group(VolumeSnapshot.GROUP)
@Version("v1")
public final class VolumeSnapshotContent
    extends CustomResource<VolumeSnapshotContent.Spec, VolumeSnapshotContent.Status> {
  /** Kubernetes' snapshot controller adds it, and the driver removes it. */
  public static final String FINALIZER =
      "snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection";

  /** How the snapshot controller says that the VolumeSnapshot is going. */
  public static final String SNAPSHOT_BEING_DELETED =
      "snapshot.storage.kubernetes.io/volumesnapshot-being-deleted";

  public Status status() {
    return Objects.requireNonNullElse(getStatus(), new Status(null, null, null, null, null));
  }

  public boolean ready() {
    return Boolean.TRUE.equals(status().readyToUse());
  }

  /** Whether it says that it is this very snapshot's. */
  public boolean isBoundTo(VolumeSnapshot snapshot) {
    return Meta.uid(snapshot).equals(getSpec().volumeSnapshotRef().getUid());
  }

  public record Spec(
      String driver,
      String deletionPolicy,
      Source source,
      @Nullable String sourceVolumeMode,
      ObjectReference volumeSnapshotRef)
      implements Open {}

  /** Either the volume to take a snapshot of, or a snapshot that exists. */
  public record Source(@Nullable String volumeHandle, @Nullable String snapshotHandle)
      implements Open {}

  /** {@code creationTime} is in nanoseconds since 1970. */
  public record Status(
      @Nullable String snapshotHandle,
      @Nullable Long creationTime,
      @Nullable Long restoreSize,
      @Nullable Boolean readyToUse,
      VolumeSnapshot.@Nullable Fault error)
      implements Open {}
}
