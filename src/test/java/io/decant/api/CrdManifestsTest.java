package io.decant.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the shipped definitions in step with the classes; {@code -Dcrds.write} rewrites them. */
class CrdManifestsTest {
  @TempDir Path scratch;

  static List<Class<? extends HasMetadata>> kinds() {
    return CrdManifests.KINDS;
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void theShippedDefinitionIsTheGeneratedOne(Class<? extends HasMetadata> kind) throws IOException {
    String yaml =
        "# Generated from "
            + kind.getName()
            + " by: mvn test -Dtest=CrdManifestsTest -Dcrds.write\n"
            + new KubernetesSerialization().asYaml(CrdManifests.generate(kind, scratch));
    Path file = Path.of("kubernetes/base/crds", HasMetadata.getPlural(kind) + ".yaml");
    if (Boolean.getBoolean("crds.write")) {
      Files.writeString(file, yaml);
    }
    assertThat(file).content(UTF_8).isEqualTo(yaml);
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void everyFieldIsDescribed(Class<? extends HasMetadata> kind) {
    var version = CrdManifests.generate(kind, scratch).getSpec().getVersions().getFirst();
    assertThat(undescribed("", version.getSchema().getOpenAPIV3Schema())).isEmpty();
  }

  private static List<String> undescribed(String path, JSONSchemaProps schema) {
    JSONSchemaProps holder = schema.getItems() == null ? schema : schema.getItems().getSchema();
    List<String> found =
        new ArrayList<>(schema.getDescription() == null ? List.of(path) : List.of());
    holder
        .getProperties()
        .forEach((name, field) -> found.addAll(undescribed(path + "." + name, field)));
    return found;
  }
}
