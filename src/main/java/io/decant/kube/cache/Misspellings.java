package io.decant.kube.cache;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds what a manifest says that the API server stores, but that means nothing to Decant. */
public final class Misspellings {
  private static final int MOST_NAMED = 5;
  private static final int LONGEST_NAME = 100;

  private Misspellings() {}

  /** A warning about a cached object's unknown fields and annotations, if it has any. */
  public static Optional<String> of(HasMetadata object) {
    Stream<String> annotations =
        Meta.annotations(object).keySet().stream()
            .filter(Annotations::isUnknown)
            .sorted()
            .map(key -> "the annotation " + key);
    return Meta.text(
            inBrief(
                Stream.concat(
                    CacheNotes.note(object, CacheNotes.UNKNOWN_FIELDS).stream(), annotations)))
        .map(names -> "Decant does not act on " + names + ": check the spelling.");
  }

  /** {@code read} is {@code written} after a round trip through its Java type. */
  public static Stream<String> unknownFields(String path, JsonNode written, JsonNode read) {
    return written.properties().stream()
        .filter(field -> !field.getValue().isNull())
        .flatMap(
            field -> {
              String name =
                  path
                      + "."
                      + field
                          .getKey()
                          .substring(0, Math.min(LONGEST_NAME, field.getKey().length()));
              if (read.has(field.getKey())) {
                return unknownFields(name, field.getValue(), read.get(field.getKey()));
              }
              return field.getValue().isContainer() && field.getValue().isEmpty()
                  ? Stream.empty()
                  : Stream.of(name);
            });
  }

  static String inBrief(Stream<String> names) {
    return names.limit(MOST_NAMED).collect(Collectors.joining(", "));
  }
}
