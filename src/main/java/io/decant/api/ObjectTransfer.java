package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request to give a claim or DataVolume another namespace or name. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@ShortNames({"ot", "ots"})
@JsonClassDescription(
    "Gives a claim or DataVolume another namespace or name. Its volume stays as it is.")
public final class ObjectTransfer
    extends CustomResource<ObjectTransfer.Spec, ObjectTransfer.Status> {
  public static final String COMPLETE = "Complete";
  public static final String ERROR = "Error";

  public Status status() {
    return Objects.requireNonNullElse(getStatus(), new Status(null, null));
  }

  public boolean complete() {
    return COMPLETE.equals(status().phase());
  }

  public boolean failed() {
    return ERROR.equals(status().phase());
  }

  public boolean ofDataVolume() {
    return getSpec().source().kind().strip().equalsIgnoreCase("DataVolume");
  }

  public Key source() {
    Source source = getSpec().source();
    return new Key(
        Meta.objectName(source.namespace()).orElse(""), Meta.objectName(source.name()).orElse(""));
  }

  public Key target() {
    Target target = getSpec().target();
    return new Key(
        Meta.objectName(target.namespace()).orElse(source().namespace()),
        Meta.objectName(target.name()).orElse(source().name()));
  }

  @ValidationRule(value = "self == oldSelf", message = "ObjectTransfer spec is immutable")
  public record Spec(
      @JsonPropertyDescription("What to transfer.") @Required Source source,
      @JsonPropertyDescription("Where to. What is left out stays as it is.") @Required
          Target target,
      @JsonPropertyDescription(
              "Set on the transfer of a DataVolume's claim: the transfer that it serves.")
          @Nullable String parentName)
      implements Open {}

  public record Source(
      @JsonPropertyDescription("Not used.") @Nullable String apiVersion,
      @JsonPropertyDescription("PersistentVolumeClaim or DataVolume.") @Required String kind,
      @JsonPropertyDescription("Its namespace.") @Required String namespace,
      @JsonPropertyDescription("Its name.") @Required String name,
      @JsonPropertyDescription("The transfer waits until the source has these annotations.")
          @Nullable Map<String, String> requiredAnnotations)
      implements Open {}

  public record Target(
      @JsonPropertyDescription("The new namespace.") @Nullable String namespace,
      @JsonPropertyDescription("The new name.") @Nullable String name)
      implements Open {}

  public record Status(
      @JsonPropertyDescription("Pending, Running, Complete or Error.") @Nullable String phase,
      @JsonPropertyDescription("Complete, with what the transfer waits for.")
          @Nullable List<Condition> conditions)
      implements Open {}
}
