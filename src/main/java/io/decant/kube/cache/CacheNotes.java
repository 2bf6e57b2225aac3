package io.decant.kube.cache;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;

/**
 * What was noticed of an object on its way into a cache. The notes are extra fields of its
 * metadata, which the API server never stores, so no tenant can write one.
 */
public final class CacheNotes {
  static final String UNREADABLE = "decantUnreadable";
  static final String UNKNOWN_FIELDS = "decantUnknownFields";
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

  static Optional<String> note(HasMetadata object, String name) {
    return Optional.ofNullable(object.getMetadata().getAdditionalProperties().get(name))
        .map(String::valueOf);
  }
}
