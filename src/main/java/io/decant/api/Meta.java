package io.decant.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads object metadata. Values are trimmed, and a blank one counts as absent. */
public final class Meta {
  private Meta() {}

  public static Key key(HasMetadata object) {
    return new Key(namespace(object), name(object));
  }

  public static String name(HasMetadata object) {
    return object.getMetadata().getName();
  }

  public static String namespace(HasMetadata object) {
    return Objects.requireNonNullElse(object.getMetadata().getNamespace(), "");
  }

  public static String uid(HasMetadata object) {
    return object.getMetadata().getUid();
  }

  public static Instant created(HasMetadata object) {
    return Instant.parse(object.getMetadata().getCreationTimestamp());
  }

  public static boolean deleting(HasMetadata object) {
    return object.getMetadata().getDeletionTimestamp() != null;
  }

  public static Map<String, String> annotations(HasMetadata object) {
    return Objects.requireNonNullElse(object.getMetadata().getAnnotations(), Map.of());
  }

  public static Map<String, String> labels(HasMetadata object) {
    return Objects.requireNonNullElse(object.getMetadata().getLabels(), Map.of());
  }

  public static Optional<String> annotation(HasMetadata object, String key) {
    return text(annotations(object).get(key));
  }

  public static Optional<String> label(HasMetadata object, String key) {
    return text(labels(object).get(key));
  }

  /** Whether the annotation is present, whatever its value. */
  public static boolean has(HasMetadata object, String key) {
    return annotations(object).containsKey(key);
  }

  /** Whether the annotation has this value, in any letter case. */
  public static boolean is(HasMetadata object, String key, String value) {
    return annotation(object, key).filter(value::equalsIgnoreCase).isPresent();
  }

  public static boolean flag(HasMetadata object, String key) {
    return is(object, key, "true");
  }

  /** The annotation as a whole number, if it is one. */
  public static Optional<Long> number(HasMetadata object, String key) {
    return annotation(object, key).filter(text -> text.matches("\\d{1,18}")).map(Long::valueOf);
  }

  public static Optional<OwnerReference> controller(HasMetadata object) {
    return object.getMetadata().getOwnerReferences().stream()
        .filter(owner -> Boolean.TRUE.equals(owner.getController()))
        .findFirst();
  }

  public static boolean controls(HasMetadata owner, HasMetadata object) {
    return controller(object)
        .filter(reference -> reference.getUid().equals(uid(owner)))
        .isPresent();
  }

  /** A reference that makes {@code owner} the controller of another object. */
  public static OwnerReference controlledBy(HasMetadata owner) {
    return new OwnerReferenceBuilder()
        .withApiVersion(owner.getApiVersion())
        .withKind(owner.getKind())
        .withName(name(owner))
        .withUid(uid(owner))
        .withController(true)
        .build();
  }

  /** An object's name as someone typed it. No real name has capitals. */
  public static Optional<String> objectName(@Nullable String value) {
    return text(value).map(name -> name.toLowerCase(Locale.ROOT));
  }

  public static Optional<String> text(@Nullable String value) {
    return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
  }
}
