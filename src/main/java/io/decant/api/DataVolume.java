package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A claim together with what fills it. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@ShortNames({"dv", "dvs"})
@Categories("all")
@JsonClassDescription("Makes a claim of the same name and fills it.")
public final class DataVolume extends CustomResource<DataVolume.Spec, DataVolume.Status>
    implements Namespaced {
  public static final String SUCCEEDED = "Succeeded";
  public static final String FAILED = "Failed";

  private static final String EXTERNAL =
      "(has(self.pvc) && (has(self.pvc.dataSource) || has(self.pvc.dataSourceRef)))"
          + " || (has(self.storage) && (has(self.storage.dataSource) || has(self.storage.dataSourceRef)))";

  public Status status() {
    return Objects.requireNonNullElse(getStatus(), new Status(null, null, null, null, null));
  }

  public boolean succeeded() {
    return SUCCEEDED.equals(status().phase());
  }

  public boolean failed() {
    return FAILED.equals(status().phase());
  }

  @ValidationRule(
      value = "self == oldSelf",
      message = "the spec cannot be changed: delete the DataVolume and create it again")
  @ValidationRule(
      value = "has(self.pvc) != has(self.storage)",
      message = "set either storage or pvc")
  @ValidationRule(
      value =
          "[has(self.source), has(self.sourceRef), " + EXTERNAL + "].filter(set, set).size() == 1",
      message =
          "set exactly one of source, sourceRef, and a dataSource or dataSourceRef in the claim")
  @ValidationRule(value = ImageSources.ARCHIVE_RULE, message = ImageSources.ARCHIVE_MESSAGE)
  @ValidationRule(
      value = "!has(self.pvc) || (has(self.pvc.accessModes) && self.pvc.accessModes.size() == 1)",
      message = "give pvc exactly one access mode, or use storage, which has defaults")
  @ValidationRule(
      value =
          "!has(self.pvc) || (has(self.pvc.resources) && has(self.pvc.resources.requests)"
              + " && 'storage' in self.pvc.resources.requests)",
      message = "set pvc.resources.requests.storage, or use storage, which can find the size")
  @ValidationRule(
      value =
          "!has(self.storage) || (has(self.storage.resources) && has(self.storage.resources.requests)"
              + " && 'storage' in self.storage.resources.requests) || has(self.sourceRef)"
              + " || (has(self.source) && !has(self.source.blank) && !has(self.source.upload))",
      message = "set storage.resources.requests.storage: this source has no size of its own")
  public record Spec(
      @JsonPropertyDescription("What fills the claim.") @Nullable Source source,
      @JsonPropertyDescription("A DataSource that names what fills the claim.")
          @Nullable SourceRef sourceRef,
      @JsonPropertyDescription("The claim's spec, used as written.") @Nullable ClaimSpec pvc,
      @JsonPropertyDescription(
              "The claim's spec, completed from the StorageProfile. Its size is that of the disk.")
          @Nullable ClaimSpec storage,
      @JsonPropertyDescription(ImageSources.CONTENT_HELP) @Pattern(ImageSources.CONTENT_TYPE)
          @Nullable String contentType,
      @JsonPropertyDescription("Whether the disk is fully allocated.")
          @Nullable Boolean preallocation,
      @JsonPropertyDescription("The priority class of worker pods.")
          @Nullable String priorityClassName,
      @JsonPropertyDescription("The service account of worker pods. They never get its token.")
          @Nullable String serviceAccountName)
      implements Open {

    /** Whichever of {@code pvc} and {@code storage} is set. */
    public ClaimSpec claim() {
      return Objects.requireNonNull(pvc != null ? pvc : storage);
    }
  }

  @ValidationRule(
      value =
          "["
              + ImageSources.PRESENT
              + ", has(self.pvc), has(self.snapshot), has(self.upload)].filter(set, set).size() == 1",
      message = "set exactly one of http, s3, gcs, registry, pvc, snapshot, upload and blank")
  public record Source(
      ImageSources.@Nullable Http http,
      ImageSources.@Nullable S3 s3,
      ImageSources.@Nullable Gcs gcs,
      ImageSources.@Nullable Registry registry,
      ImageSources.@Nullable Empty blank,
      ImageSources.@Nullable Empty imageio,
      ImageSources.@Nullable Empty vddk,
      @JsonPropertyDescription("A claim to clone.") @Nullable NamespacedName pvc,
      @JsonPropertyDescription("A VolumeSnapshot to clone.") @Nullable NamespacedName snapshot,
      @JsonPropertyDescription("An image that a client uploads.")
          ImageSources.@Nullable Empty upload)
      implements ImageSources {}

  public record SourceRef(
      @JsonPropertyDescription("Always DataSource.") @Required @Pattern("^DataSource$") String kind,
      @JsonPropertyDescription("The DataSource's namespace; this one by default.")
          @Nullable String namespace,
      @JsonPropertyDescription("The DataSource's name.") @Required String name)
      implements Open {}

  public record Status(
      @JsonPropertyDescription("The claim's name.") @Nullable String claimName,
      @JsonPropertyDescription("The step that the DataVolume is at.") @Nullable String phase,
      @JsonPropertyDescription("A percentage, or N/A.") @Nullable String progress,
      @JsonPropertyDescription("How many times a worker was started again.")
          @Nullable Long restartCount,
      @JsonPropertyDescription("Bound, Ready and Running.") @Nullable List<Condition> conditions)
      implements Open {}
}
