package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What claims of one storage class should ask for, and how they are cloned. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@JsonClassDescription("Defaults and the clone strategy for the storage class of the same name.")
public final class StorageProfile
    extends CustomResource<StorageProfile.Spec, StorageProfile.Status> {

  public record Spec(
      @JsonPropertyDescription("copy, snapshot or csi-clone.") @Pattern(Strategy.PATTERN)
          @Nullable String cloneStrategy,
      @JsonPropertyDescription("Modes for claims that leave them out, best first.")
          @Nullable List<PropertySet> claimPropertySets,
      @JsonPropertyDescription("The VolumeSnapshotClass to clone through.")
          @Nullable String snapshotClass,
      @JsonPropertyDescription("How scheduled imports are kept: pvc or snapshot.")
          @Pattern("^(pvc|snapshot)$")
          @Nullable String dataImportCronSourceFormat)
      implements Open {
    public static final Spec EMPTY = new Spec(null, null, null, null);
  }

  public record Status(
      @JsonPropertyDescription("The storage class.") @Nullable String storageClass,
      @JsonPropertyDescription("Its provisioner.") @Nullable String provisioner,
      @JsonPropertyDescription("The clone strategy in force.") @Nullable String cloneStrategy,
      @JsonPropertyDescription("The modes in force, best first.")
          @Nullable List<PropertySet> claimPropertySets,
      @JsonPropertyDescription("The VolumeSnapshotClass in force.") @Nullable String snapshotClass,
      @JsonPropertyDescription("The format in force for scheduled imports.")
          @Nullable String dataImportCronSourceFormat,
      @JsonPropertyDescription("Recognized says whether the modes are known or guessed.")
          @Nullable List<Condition> conditions)
      implements Open {}

  public record PropertySet(
      @JsonPropertyDescription("Access modes, as in a claim.") @Required List<String> accessModes,
      @JsonPropertyDescription("Block or Filesystem.") @Required @Pattern(ClaimSpec.VOLUME_MODE)
          String volumeMode)
      implements Open {}
}
