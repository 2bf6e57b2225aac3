package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request to move every local volume off a node. */
@Group(VolumeMove.GROUP)
@Version(Cdi.VERSION)
@JsonClassDescription(
    "Moves every local volume off a node. Deleting it cancels the moves that are under way.")
public final class NodeDrain extends CustomResource<NodeDrain.Spec, NodeDrain.Status> {
  public Status status() {
    return Objects.requireNonNullElse(getStatus(), new Status(null, null, null, null));
  }

  public String node() {
    return Meta.objectName(getSpec().nodeName()).orElse("");
  }

  @ValidationRule(
      value = "self == oldSelf",
      message = "the spec cannot be changed: delete the NodeDrain and create another")
  public record Spec(
      @JsonPropertyDescription("The node to empty.") @Required @Size(max = 253) String nodeName)
      implements Open {}

  public record Status(
      @JsonPropertyDescription("Running, or Succeeded once nothing is left.")
          @Nullable String phase,
      @JsonPropertyDescription("How many volumes and snapshots are still on the node.")
          @Nullable Long remainingCount,
      @JsonPropertyDescription("The first 1,000 of them, each with its cause.")
          @Nullable List<Remaining> remaining,
      @JsonPropertyDescription("Complete.") @Nullable List<Condition> conditions)
      implements Open {}

  public record Remaining(
      @JsonPropertyDescription("The claim or VolumeSnapshot, as namespace/name.") String name,
      @JsonPropertyDescription("Its PersistentVolume or VolumeSnapshotContent.") String volume,
      @JsonPropertyDescription("Why it is still there, for programs.") String reason,
      @JsonPropertyDescription("The same, for people.") String message)
      implements Open {}
}
