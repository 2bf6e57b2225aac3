package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A populator that fills a claim from an upload. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@JsonClassDescription("Fills the claims whose dataSourceRef names it from what a client uploads.")
public final class VolumeUploadSource extends CustomResource<VolumeUploadSource.Spec, Void>
    implements Namespaced {

  public Spec spec() {
    return Objects.requireNonNullElse(getSpec(), new Spec(null, null));
  }

  public record Spec(
      @JsonPropertyDescription(ImageSources.CONTENT_HELP) @Pattern(ImageSources.CONTENT_TYPE)
          @Nullable String contentType,
      @JsonPropertyDescription("Whether the disk is fully allocated.")
          @Nullable Boolean preallocation)
      implements Open {}
}
