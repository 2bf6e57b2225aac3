package io.decant.api;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/** The fields of Kubernetes' VolumeSnapshotContent that Decant uses. */
@Group(VolumeSnapshot.GROUP)
@Version("v1")
public final class VolumeSnapshotContent extends CustomResource<VolumeSnapshotContent.Spec, Void> {

  public record Spec(
      String driver,
      String deletionPolicy,
      Source source,
      @Nullable String sourceVolumeMode,
      ObjectReference volumeSnapshotRef)
      implements Open {}

  /** {@code volumeHandle} is set when the snapshot was taken on request. */
  public record Source(@Nullable String volumeHandle) implements Open {}
}
