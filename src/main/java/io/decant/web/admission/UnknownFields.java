package io.decant.web.admission;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.DataImportCron;
import io.decant.api.DataVolume;
import io.decant.api.NodeDrain;
import io.decant.api.Serialization;
import io.decant.api.VolumeImportSource;
import io.decant.api.VolumeMove;
import io.decant.kube.cache.Misspellings;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Finds what a manifest says that Decant stores but does not read, so that its writer is told. */
final class UnknownFields {
  private static final List<Class<? extends HasMetadata>> KINDS =
      List.of(
          Cdi.class,
          CdiConfig.class,
          DataImportCron.class,
          DataVolume.class,
          VolumeImportSource.class,
          VolumeMove.class,
          NodeDrain.class);

  private static final int MOST_WARNINGS = 50;

  private UnknownFields() {}

  /** None for a malformed object, whose fault the API server names. */
  static Stream<String> of(JsonNode written) {
    try {
      return KINDS.stream()
          .filter(kind -> HasMetadata.getKind(kind).equals(written.path("kind").asString()))
          .findAny()
          .map(
              kind ->
                  Serialization.SERIALIZATION.convertValue(
                      Serialization.SERIALIZATION.convertValue(written, kind), JsonNode.class))
          .map(
              read ->
                  Misspellings.unknownFields("spec", written.path("spec"), read.path("spec"))
                      .limit(MOST_WARNINGS))
          .orElseGet(Stream::empty);
    } catch (JacksonException | IllegalArgumentException malformed) {
      return Stream.empty();
    }
  }
}
