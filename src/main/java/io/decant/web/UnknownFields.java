package io.decant.web;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.DataVolume;
import io.decant.api.Json;
import io.decant.api.VolumeImportSource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Finds what a manifest says that Decant stores but does not read, so that its writer is told. */
final class UnknownFields {
  private static final List<Class<? extends HasMetadata>> KINDS =
      List.of(Cdi.class, CdiConfig.class, DataVolume.class, VolumeImportSource.class);

  private UnknownFields() {}

  /** None for a malformed object, whose fault the API server names. */
  static Stream<String> of(JsonNode written) {
    try {
      return KINDS.stream()
          .filter(kind -> HasMetadata.getKind(kind).equals(written.path("kind").asString()))
          .findAny()
          .map(
              kind ->
                  Json.SERIALIZATION.convertValue(
                      Json.SERIALIZATION.convertValue(written, kind), JsonNode.class))
          .map(read -> in("spec", written.path("spec"), read.path("spec")))
          .orElseGet(Stream::empty);
    } catch (JacksonException | IllegalArgumentException malformed) {
      return Stream.empty();
    }
  }

  /** {@code read} is {@code written} after a round trip through its Java type. */
  private static Stream<String> in(String path, JsonNode written, JsonNode read) {
    return written.properties().stream()
        .filter(field -> !field.getValue().isNull())
        .flatMap(
            field -> {
              String name = path + "." + field.getKey();
              return read.has(field.getKey())
                  ? in(name, field.getValue(), read.get(field.getKey()))
                  : Stream.of(name);
            });
  }
}
