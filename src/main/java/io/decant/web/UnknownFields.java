package io.decant.web;

import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds what a manifest says that Decant stores but does not read, so that its writer is told. */
final class UnknownFields {
  private UnknownFields() {}

  /** {@code read} is {@code written} after a round trip through its Java type. */
  static Stream<String> in(String path, JsonNode written, JsonNode read) {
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
