package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stable name for a claim or snapshot that is replaced from time to time. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@ShortNames("das")
@Categories("all")
@JsonClassDescription("A stable name for a claim or snapshot, for a DataVolume's sourceRef.")
public final class DataSource extends CustomResource<DataSource.Spec, DataSource.Status>
    implements Namespaced {

  public record Spec(@JsonPropertyDescription("What the name stands for.") @Required Source source)
      implements Open {}

  @ValidationRule(
      value =
          "[has(self.pvc), has(self.snapshot), has(self.dataSource)].filter(set, set).size() <= 1",
      message = "set only one of pvc, snapshot and dataSource")
  public record Source(
      @JsonPropertyDescription("A claim.") @Nullable NamespacedName pvc,
      @JsonPropertyDescription("A VolumeSnapshot.") @Nullable NamespacedName snapshot,
      @JsonPropertyDescription("A DataSource in this namespace that names a claim or snapshot.")
          @Nullable NamespacedName dataSource)
      implements Open {}

  public record Status(
      @JsonPropertyDescription("The claim or snapshot that the name resolves to.")
          @Nullable Source source,
      @JsonPropertyDescription("Ready says whether it can be cloned now.")
          @Nullable List<Condition> conditions)
      implements Open {}
}
