package io.decant.api;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The fields of Kubernetes' VolumeSnapshot that Decant uses. */
@Group(VolumeSnapshot.GROUP)
@Version("v1")
public final class VolumeSnapshot extends CustomResource<VolumeSnapshot.Spec, VolumeSnapshot.Status>
    implements Namespaced {
  public static final String GROUP = "snapshot.storage.k8s.io";

  public Status status() {
    return Objects.requireNonNullElse(getStatus(), new Status(null, null, null, null, null));
  }

  public boolean ready() {
    return Boolean.TRUE.equals(status().readyToUse());
  }

  public Optional<String> fault() {
    return Optional.ofNullable(status().error()).flatMap(error -> Meta.text(error.message()));
  }

  /** 0 if the driver does not say. */
  public long restoreBytes() {
    Quantity size = status().restoreSize();
    return size == null ? 0 : Sizes.bytes(size);
  }

  public record Spec(Source source, @Nullable String volumeSnapshotClassName) implements Open {}

  public record Source(
      @Nullable String persistentVolumeClaimName, @Nullable String volumeSnapshotContentName)
      implements Open {
    public static Source claim(String name) {
      return new Source(name, null);
    }
  }

  public record Status(
      @Nullable String boundVolumeSnapshotContentName,
      @Nullable String creationTime,
      @Nullable Boolean readyToUse,
      @Nullable Quantity restoreSize,
      @Nullable Fault error)
      implements Open {}

  public record Fault(@Nullable String message) implements Open {}
}
