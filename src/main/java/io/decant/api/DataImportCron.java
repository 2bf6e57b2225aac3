package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An image that is imported again whenever its source changes. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@ShortNames({"dic", "dics"})
@Categories("all")
@JsonClassDescription("Imports each new version of an image, and keeps a DataSource at the latest.")
public final class DataImportCron extends CustomResource<DataImportCron.Spec, DataImportCron.Status>
    implements Namespaced {
  /** On imports and on the DataSource: the name of their DataImportCron. */
  public static final String LABEL = "cdi.kubevirt.io/dataImportCron";

  /** The source's version at the last poll. */
  public static final String DESIRED_DIGEST = Annotations.IMPORT + "sourceDesiredDigest";

  private static final String FIXED =
      " cannot be changed: delete the DataImportCron and create it again";

  public Status status() {
    return Objects.requireNonNullElse(getStatus(), new Status(null, null, null, null, null, null));
  }

  @ValidationRule(
      value =
          "has(self.template.spec.source) && (has(self.template.spec.source.registry) || has(self.template.spec.source.http) || has(self.template.spec.source.pvc))",
      message = "give the template a registry, http or pvc source")
  @ValidationRule(
      value =
          "!has(self.checksumURL) || (has(self.template.spec.source) && has(self.template.spec.source.http))",
      message = "remove checksumURL: it is for an http source")
  @ValidationRule(
      value = "self.managedDataSource == oldSelf.managedDataSource",
      message = "managedDataSource" + FIXED)
  @ValidationRule(
      value =
          "(has(self.retentionPolicy) && self.retentionPolicy == 'None')"
              + " == (has(oldSelf.retentionPolicy) && oldSelf.retentionPolicy == 'None')",
      message = "retentionPolicy" + FIXED)
  public record Spec(
      @JsonPropertyDescription("The DataVolume to make for each version.") @Required
          Template template,
      @JsonPropertyDescription(
              "When to poll: five cron fields in UTC, @daily and the like, or @every 6h. Empty for never.")
          @Required
          @Size(max = 256)
          String schedule,
      @JsonPropertyDescription(
              "The DataSource, in this namespace, that names the latest complete import.")
          @Required
          @Pattern("^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$")
          @Size(max = 240)
          String managedDataSource,
      @JsonPropertyDescription(
              "Outdated, the default, deletes imports beyond importsToKeep; Never keeps all.")
          @Pattern("^(Outdated|Never)$")
          @Nullable String garbageCollect,
      @JsonPropertyDescription("How many imports stay, the one in use included; 3 by default.")
          @Min(0)
          @Nullable Long importsToKeep,
      @JsonPropertyDescription(
              "All, the default, leaves the imports and DataSource when this is deleted; None takes them along.")
          @Pattern("^(All|None)$")
          @Nullable String retentionPolicy,
      @JsonPropertyDescription("The service account of worker pods, unless the template names one.")
          @Nullable String serviceAccountName,
      @JsonPropertyDescription(
              "A file such as SHA256SUMS that lists an http source. It gives the version, and each import is verified by it.")
          @Size(max = 16384)
          @Nullable String checksumURL)
      implements Open {}

  public record Template(
      @JsonPropertyDescription("Labels and annotations for each DataVolume.")
          @Nullable Marks metadata,
      @JsonPropertyDescription("A DataVolume's spec, with a registry, http or pvc source.")
          @Required
          DataVolume.Spec spec)
      implements Open {}

  public record Marks(
      @JsonPropertyDescription("Labels.") @Nullable Map<String, String> labels,
      @JsonPropertyDescription("Annotations.") @Nullable Map<String, String> annotations)
      implements Open {}

  public record Status(
      @JsonPropertyDescription("The import that is under way, or else the latest.")
          @Nullable List<Import> currentImports,
      @JsonPropertyDescription("The import that the DataSource names.")
          @Nullable NamespacedName lastImportedPVC,
      @JsonPropertyDescription("When the source was last polled.")
          @Nullable String lastExecutionTimestamp,
      @JsonPropertyDescription("When the DataSource last moved.")
          @Nullable String lastImportTimestamp,
      @JsonPropertyDescription("How the latest import is kept: pvc or snapshot.")
          @Nullable String sourceFormat,
      @JsonPropertyDescription("Progressing, UpToDate and Polled.")
          @Nullable List<Condition> conditions)
      implements Open {}

  public record Import(
      @JsonPropertyDescription("Its DataVolume.") @JsonProperty("DataVolumeName")
          @Nullable String dataVolume,
      @JsonPropertyDescription("The version that it imports.") @JsonProperty("Digest")
          @Nullable String digest)
      implements Open {}
}
