package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The administrator's choices for the whole cluster. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@Kind("CDI")
@Singular("cdi")
@Plural("cdis")
@ShortNames({"cdi", "cdis"})
@JsonClassDescription(
    "Cluster-wide choices for importing and cloning. Decant makes one if there is none.")
public final class Cdi extends CustomResource<Cdi.Spec, Cdi.Status> {
  public static final String GROUP = "cdi.kubevirt.io";
  public static final String VERSION = "v1beta1";

  public Spec spec() {
    return Objects.requireNonNullElse(getSpec(), new Spec(null, null, null, null));
  }

  public record Spec(
      @JsonPropertyDescription("Copied to the spec of CDIConfig config.")
          CdiConfig.@Nullable Spec config,
      @JsonPropertyDescription(
              "The clone strategy to prefer in every storage class: copy, snapshot or csi-clone.")
          @Pattern(Strategy.PATTERN)
          @Nullable String cloneStrategyOverride,
      @JsonPropertyDescription("Where worker pods may run.") @Nullable Placement workload,
      @JsonPropertyDescription("The pull policy of worker pods: Always, IfNotPresent or Never.")
          @Pattern("^(Always|IfNotPresent|Never)?$")
          @Nullable String imagePullPolicy)
      implements Open {}

  public record Placement(
      @JsonPropertyDescription("Labels that a node must have.")
          @Nullable Map<String, String> nodeSelector,
      @JsonPropertyDescription("Affinity rules, as in a pod.") @Nullable Affinity affinity,
      @JsonPropertyDescription("Tolerations, as in a pod.") @Nullable List<Toleration> tolerations)
      implements Open {}

  public record Status(
      @JsonPropertyDescription("Deployed for the object in force; Error for any other.")
          @Nullable String phase,
      @JsonPropertyDescription("Available, Progressing and Degraded.")
          @Nullable List<Condition> conditions,
      @JsonPropertyDescription("Decant's version.") @Nullable String operatorVersion,
      @JsonPropertyDescription("Decant's version.") @Nullable String targetVersion,
      @JsonPropertyDescription("Decant's version.") @Nullable String observedVersion)
      implements Open {}
}
