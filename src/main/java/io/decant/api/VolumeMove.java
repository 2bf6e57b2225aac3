package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request to move a claim's data, while the claim keeps its name. */
@Group(VolumeMove.GROUP)
@Version(Cdi.VERSION)
@ShortNames("move")
@JsonClassDescription(
    "Moves a claim's data to another node or storage class, under the same name. Deleting it cancels the move.")
public final class VolumeMove extends CustomResource<VolumeMove.Spec, VolumeMove.Status>
    implements Namespaced {
  public static final String GROUP = "decant.io";
  public static final String SUCCEEDED = "Succeeded";
  public static final String FAILED = "Failed";

  public Status status() {
    return Objects.requireNonNullElse(getStatus(), new Status(null, null, null));
  }

  public boolean ended() {
    return SUCCEEDED.equals(status().phase()) || FAILED.equals(status().phase());
  }

  public Key claim() {
    return new Key(Meta.namespace(this), Meta.objectName(getSpec().claimName()).orElse(""));
  }

  public Optional<String> node() {
    return Meta.objectName(getSpec().nodeName());
  }

  public Optional<String> className() {
    return Meta.objectName(getSpec().storageClassName());
  }

  @ValidationRule(
      value = "self == oldSelf",
      message =
          "the spec cannot be changed: delete the VolumeMove, which cancels it, and create another")
  @ValidationRule(
      value = "has(self.nodeName) || has(self.storageClassName)",
      message = "set nodeName, storageClassName or both")
  public record Spec(
      @JsonPropertyDescription("The claim to move, in this namespace.") @Required @Size(max = 253)
          String claimName,
      @JsonPropertyDescription("The node to move to. By default a local volume stays on its node.")
          @Size(max = 253)
          @Nullable String nodeName,
      @JsonPropertyDescription(
              "The storage class to move to. By default the claim keeps its class.")
          @Size(max = 253)
          @Nullable String storageClassName)
      implements Open {}

  public record Status(
      @JsonPropertyDescription(
              "Pending, CopyingAhead, WaitingForPod, Copying, Rebinding, Succeeded or Failed.")
          @Nullable String phase,
      @JsonPropertyDescription("The percentage of the current copy, or N/A.")
          @Nullable String progress,
      @JsonPropertyDescription("Complete, with what the move waits for.")
          @Nullable List<Condition> conditions)
      implements Open {}
}
