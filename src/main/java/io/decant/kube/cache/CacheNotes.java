package io.decant.kube.cache;

import io.decant.api.BoundedJson;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What was noticed of an object on its way into a cache. The notes are extra fields of its
 * metadata, which the API server never stores, so no tenant can write one.
 */
public final class CacheNotes {
  static final String UNREADABLE = "decantUnreadable";
  static final String UNKNOWN_FIELDS = "decantUnknownFields";
  static final String WHOLE_SPEC = "decantWholeSpec";
  static final String OTHER_ANNOTATION_BYTES = "decantOtherAnnotationBytes";

  private CacheNotes() {}

  /** Why only the object's identity is kept, as the end of a sentence. */
  public static Optional<String> unreadable(HasMetadata object) {
    return note(object, UNREADABLE);
  }

  /** The size of the annotations that the cache leaves out. */
  public static long otherAnnotationBytes(HasMetadata object) {
    return note(object, OTHER_ANNOTATION_BYTES).map(Long::valueOf).orElse(0L);
  }

  /** The spec of a CDI object or CDIConfig, with the fields that its type does not know. */
  public static JsonNode wholeSpec(HasMetadata object) {
    return BoundedJson.JSON.readTree(note(object, WHOLE_SPEC).orElse("{}"));
  }

  static Optional<String> note(HasMetadata object, String name) {
    return Optional.ofNullable(object.getMetadata().getAdditionalProperties().get(name))
        .map(String::valueOf);
  }
}
