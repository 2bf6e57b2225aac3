package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/** A populator that fills a claim from an image. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@JsonClassDescription("Fills the claims whose dataSourceRef names it from an image or archive.")
public final class VolumeImportSource extends CustomResource<VolumeImportSource.Spec, Void>
    implements Namespaced {

  @ValidationRule(value = ImageSources.ARCHIVE_RULE, message = ImageSources.ARCHIVE_MESSAGE)
  public record Spec(
      @JsonPropertyDescription("Where the image comes from.") @Required Source source,
      @JsonPropertyDescription(ImageSources.CONTENT_HELP) @Pattern(ImageSources.CONTENT_TYPE)
          @Nullable String contentType,
      @JsonPropertyDescription("Whether the disk is fully allocated.")
          @Nullable Boolean preallocation,
      @JsonPropertyDescription("The only claim that this may fill.") @Nullable String targetClaim)
      implements Open {}

  @ValidationRule(
      value = "[" + ImageSources.PRESENT + "].filter(set, set).size() == 1",
      message = "set exactly one of http, s3, gcs, registry and blank")
  public record Source(
      ImageSources.@Nullable Http http,
      ImageSources.@Nullable S3 s3,
      ImageSources.@Nullable Gcs gcs,
      ImageSources.@Nullable Registry registry,
      ImageSources.@Nullable Empty blank,
      ImageSources.@Nullable Empty imageio,
      ImageSources.@Nullable Empty vddk)
      implements ImageSources {}
}
