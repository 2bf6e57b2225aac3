package io.decant.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The claim that a DataVolume makes. */
public record ClaimSpec(
    @JsonPropertyDescription("Access modes, as in a claim.")
        @Size(max = 4)
        @ValidationRule(
            value =
                "self.all(mode, mode in ['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'])",
            message = "use ReadWriteOnce, ReadOnlyMany, ReadWriteMany or ReadWriteOncePod")
        @Nullable List<String> accessModes,
    @JsonPropertyDescription("Block or Filesystem.") @Pattern(VOLUME_MODE)
        @Nullable String volumeMode,
    @JsonPropertyDescription("The storage class; the default one if left out.")
        @Nullable String storageClassName,
    @JsonPropertyDescription("The size, as requests.storage.") @Nullable Resources resources,
    @JsonPropertyDescription("A label selector for an existing volume, as in a claim.")
        @Nullable LabelSelector selector,
    @JsonPropertyDescription("An existing volume to bind to.") @Nullable String volumeName,
    @JsonPropertyDescription("The volume attributes class.")
        @Nullable String volumeAttributesClassName,
    @JsonPropertyDescription("A claim or snapshot that the provisioner fills the volume from.")
        @Nullable TypedName dataSource,
    @JsonPropertyDescription("An external populator that fills the volume.")
        @Nullable TypedName dataSourceRef)
    implements Open {

  static final String VOLUME_MODE = "^(Block|Filesystem)$";

  @ValidationRule(
      value =
          "!has(self.requests) || !('storage' in self.requests) || ("
              + "!string(self.requests['storage']).matches('"
              + Sizes.ABSURD
              + "') && isQuantity(string(self.requests['storage']))"
              + " && !quantity(string(self.requests['storage'])).isLessThan(quantity('1Mi')))",
      message = "set requests.storage to a size of at least 1Mi")
  public record Resources(
      @JsonPropertyDescription("storage is the size, at least 1Mi.") @Size(max = 8)
          @Nullable Map<String, Quantity> requests,
      @JsonPropertyDescription("Limits, as in a claim.") @Size(max = 8)
          @Nullable Map<String, Quantity> limits)
      implements Open {
    /** Throws for a quantity that is not safe to compute with. */
    public Resources {
      Stream.of(requests, limits)
          .flatMap(Stream::ofNullable)
          .flatMap(list -> list.values().stream())
          .forEach(Sizes::bytes);
    }
  }

  /** 0 if no size is given. */
  public long requestedBytes() {
    return resources == null ? 0 : Sizes.storage(resources.requests());
  }
}
