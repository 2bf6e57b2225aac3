package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceColumnDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceColumnDefinitionBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaPropsBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Generates the definitions from the resource classes, and adds what annotations cannot say. */
final class CrdManifests {
  static final List<Class<? extends HasMetadata>> KINDS =
      List.of(
          Cdi.class,
          CdiConfig.class,
          DataImportCron.class,
          DataSource.class,
          DataVolume.class,
          NodeDrain.class,
          ObjectTransfer.class,
          StorageProfile.class,
          VolumeCloneSource.class,
          VolumeImportSource.class,
          VolumeMove.class,
          VolumeUploadSource.class);

  private static final Set<String> WITH_STATUS_SUBRESOURCE =
      Set.of("DataVolume", "StorageProfile", "NodeDrain", "ObjectTransfer", "VolumeMove");

  /** Kubernetes' own types, which its reference describes. */
  private static final Set<String> OPAQUE = Set.of("affinity", "selector", "tolerations");

  private static final Pattern CHOICES = Pattern.compile("\\^\\(?([\\w|-]+)\\)?(\\?)?\\$");

  private static final CustomResourceColumnDefinition AGE =
      column("Age", "date", ".metadata.creationTimestamp");
  private static final CustomResourceColumnDefinition PHASE =
      column("Phase", "string", ".status.phase");
  private static final String READY = ".status.conditions[?(@.type==\"Ready\")]";
  private static final CustomResourceColumnDefinition REASON =
      column("Reason", "string", READY + ".reason");
  private static final Map<String, List<CustomResourceColumnDefinition>> COLUMNS =
      Map.of(
          "CDI",
          List.of(AGE, PHASE),
          "DataImportCron",
          List.of(
              column("Format", "string", ".status.sourceFormat"),
              column("UpToDate", "string", ".status.conditions[?(@.type==\"UpToDate\")].status"),
              column("Latest", "string", ".status.lastImportedPVC.name"),
              AGE),
          "ObjectTransfer",
          List.of(AGE, PHASE),
          "NodeDrain",
          List.of(
              column("Node", "string", ".spec.nodeName"),
              PHASE,
              column("Remaining", "integer", ".status.remainingCount"),
              AGE),
          "VolumeMove",
          List.of(
              column("Claim", "string", ".spec.claimName"),
              PHASE,
              column("Progress", "string", ".status.progress"),
              column("Reason", "string", ".status.conditions[0].reason"),
              AGE),
          "DataSource",
          List.of(
              AGE,
              column("Ready", "string", READY + ".status"),
              column("Source", "string", ".status.source.*.name"),
              REASON),
          "DataVolume",
          List.of(
              PHASE,
              column("Progress", "string", ".status.progress"),
              column("Restarts", "integer", ".status.restartCount"),
              AGE,
              REASON));

  private CrdManifests() {}

  static CustomResourceDefinition generate(Class<? extends HasMetadata> kind, Path scratch) {
    var generated = new AtomicReference<CustomResourceDefinition>();
    new CRDGenerator()
        .customResourceClasses(kind)
        .inOutputDir(scratch.toFile())
        .withPostProcessor(
            new CRDPostProcessor() {
              @Override
              public HasMetadata process(HasMetadata crd, String version) {
                generated.set((CustomResourceDefinition) crd);
                return crd;
              }
            })
        .generate();
    return complete(generated.get(), kind);
  }

  private static CustomResourceDefinition complete(CustomResourceDefinition crd, Class<?> type) {
    String kind = crd.getSpec().getNames().getKind();
    CustomResourceDefinitionVersion version = crd.getSpec().getVersions().getFirst();
    if (!WITH_STATUS_SUBRESOURCE.contains(kind)) {
      version.setSubresources(null);
    }
    version.setAdditionalPrinterColumns(COLUMNS.getOrDefault(kind, List.of()));

    JSONSchemaProps root = version.getSchema().getOpenAPIV3Schema();
    root.setDescription(type.getAnnotation(JsonClassDescription.class).value());
    root.setRequired(kind.startsWith("CDI") ? List.of() : List.of("spec"));
    root.getProperties().get("spec").setDescription("What is asked for.");
    root.getProperties()
        .computeIfAbsent("status", _ -> new JSONSchemaPropsBuilder().withType("object").build())
        .setDescription("What Decant reports.");
    root.getProperties().values().forEach(CrdManifests::keepUnknownFields);
    root.getProperties().values().forEach(CrdManifests::dropRepeatedRules);
    listChoices(root);
    constrainOverheads(root.getProperties().get("spec"));

    if (kind.equals("CDI")) {
      // Clusters that ran upstream list this version as stored, and so refuse its removal.
      crd.getSpec()
          .setVersions(
              List.of(version, version.edit().withName("v1alpha1").withStorage(false).build()));
    }
    return crd;
  }

  private static void keepUnknownFields(JSONSchemaProps schema) {
    if (schema.getItems() != null) {
      keepUnknownFields(schema.getItems().getSchema());
    } else if ("object".equals(schema.getType()) && schema.getAdditionalProperties() == null) {
      schema.setXKubernetesPreserveUnknownFields(true);
      schema
          .getProperties()
          .forEach(
              (name, field) -> {
                if (OPAQUE.contains(name)) {
                  outline(field.getItems() == null ? field : field.getItems().getSchema());
                }
                keepUnknownFields(field);
              });
    }
  }

  /** Names the fields, for kubectl explain, and leaves their insides open. */
  private static void outline(JSONSchemaProps schema) {
    for (JSONSchemaProps field : schema.getProperties().values()) {
      field.setDescription("As in Kubernetes.");
      (field.getItems() == null ? field : field.getItems().getSchema()).setProperties(Map.of());
    }
  }

  /** A pattern that only lists words becomes an enum, which kubectl explain and editors show. */
  private static void listChoices(JSONSchemaProps schema) {
    Matcher choices = CHOICES.matcher(Objects.requireNonNullElse(schema.getPattern(), ""));
    if (choices.matches()) {
      schema.setPattern(null);
      String words = choices.group(1) + (choices.group(2) == null ? "" : "|");
      schema.setEnum(
          Stream.of(words.split("\\|", -1))
              .<JsonNode>map(JsonNodeFactory.instance::stringNode)
              .toList());
    }
    schema.getProperties().values().forEach(CrdManifests::listChoices);
    if (schema.getItems() != null) {
      listChoices(schema.getItems().getSchema());
    }
  }

  /** No annotation reaches the values of a map. */
  private static void constrainOverheads(JSONSchemaProps schema) {
    schema
        .getProperties()
        .forEach(
            (name, field) -> {
              if (name.equals("filesystemOverhead")) {
                field
                    .getProperties()
                    .get("storageClass")
                    .getAdditionalProperties()
                    .getSchema()
                    .setPattern(
                        CdiConfig.Overhead.FRACTION.replace("^", "^\\s*").replace("$", "\\s*$"));
              }
              constrainOverheads(field);
            });
  }

  /** The generator meets a record component's rule twice, on the field and on its accessor. */
  private static void dropRepeatedRules(JSONSchemaProps schema) {
    schema.setXKubernetesValidations(
        schema.getXKubernetesValidations().stream().distinct().toList());
    schema.getProperties().values().forEach(CrdManifests::dropRepeatedRules);
  }

  private static CustomResourceColumnDefinition column(String name, String type, String path) {
    return new CustomResourceColumnDefinitionBuilder()
        .withName(name)
        .withType(type)
        .withJsonPath(path)
        .build();
  }
}
