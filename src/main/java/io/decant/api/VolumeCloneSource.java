package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/** A populator that fills a claim from another claim or from a snapshot. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@JsonClassDescription("Fills the claims whose dataSourceRef names it with a clone.")
public final class VolumeCloneSource extends CustomResource<VolumeCloneSource.Spec, Void>
    implements Namespaced {

  public record Spec(
      @JsonPropertyDescription("A PersistentVolumeClaim or VolumeSnapshot in this namespace.")
          @Required
          @ValidationRule(
              value = "self.kind in ['PersistentVolumeClaim', 'VolumeSnapshot']",
              message = "set kind to PersistentVolumeClaim or VolumeSnapshot")
          TypedName source,
      @JsonPropertyDescription("Whether a copy is fully allocated.")
          @Nullable Boolean preallocation,
      @JsonPropertyDescription("The priority class of worker pods.")
          @Nullable String priorityClassName)
      implements Open {}
}
