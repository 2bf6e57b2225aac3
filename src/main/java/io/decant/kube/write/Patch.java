package io.decant.kube.write;

import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** A JSON merge patch under construction. */
public final class Patch {

  private final ObjectNode root = JsonNodeFactory.instance.objectNode();

  /** Merges {@code value} in at a path; null removes the field. */
  public Patch set(@Nullable Object value, String... path) {
    ObjectNode parent = root;
    for (int depth = 0; depth < path.length - 1; depth++) {
      parent = parent.withObjectProperty(path[depth]);
    }
    parent.set(path[path.length - 1], node(value));
    return this;
  }

  /**
   * Turns {@code before} into {@code after} at a path, and adds nothing if they are equal. Fields
   * that their type does not know are in neither, and so survive.
   */
  public Patch change(@Nullable Object before, @Nullable Object after, String... path) {
    JsonNode from = node(before);
    JsonNode to = node(after);
    return from.equals(to) ? this : set(difference(from, to), path);
  }

  /** Adds those of the wanted annotations that differ; null removes one. */
  public Patch annotations(HasMetadata read, Map<String, ? extends @Nullable String> wanted) {
    return entries(Meta.annotations(read), wanted, "annotations");
  }

  public Patch labels(HasMetadata read, Map<String, String> wanted) {
    return entries(Meta.labels(read), wanted, "labels");
  }

  public Patch withFinalizer(HasMetadata read, String finalizer) {
    return read.hasFinalizer(finalizer)
        ? this
        : finalizers(Stream.concat(read.getFinalizers().stream(), Stream.of(finalizer)));
  }

  public Patch withoutFinalizer(HasMetadata read, String finalizer) {
    return read.hasFinalizer(finalizer)
        ? finalizers(read.getFinalizers().stream().filter(other -> !other.equals(finalizer)))
        : this;
  }

  public boolean isEmpty() {
    return root.isEmpty();
  }

  JsonNode tree() {
    return root;
  }

  private Patch finalizers(Stream<String> all) {
    return set(all.toList(), "metadata", "finalizers");
  }

  private Patch entries(
      Map<String, String> present, Map<String, ? extends @Nullable String> wanted, String field) {
    for (String key : wanted.keySet()) {
      if (!Objects.equals(present.get(key), wanted.get(key))) {
        set(wanted.get(key), "metadata", field, key);
      }
    }
    return this;
  }

  private static JsonNode node(@Nullable Object value) {
    return switch (value) {
      case null -> NullNode.getInstance();
      case JsonNode node -> node;
      default -> Serialization.SERIALIZATION.convertValue(value, JsonNode.class);
    };
  }

  private static JsonNode difference(JsonNode from, JsonNode to) {
    if (!from.isObject() || !to.isObject()) {
      return to;
    }
    ObjectNode changes = JsonNodeFactory.instance.objectNode();
    from.propertyNames().stream().filter(name -> !to.has(name)).forEach(changes::putNull);
    for (var field : to.properties()) {
      JsonNode old = from.path(field.getKey());
      if (!old.equals(field.getValue())) {
        changes.set(field.getKey(), difference(old, field.getValue()));
      }
    }
    return changes;
  }
}
