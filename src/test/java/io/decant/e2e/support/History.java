package io.decant.e2e.support;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Every version of a namespace's objects of one kind, from now until it is closed. */
public final class History<T extends HasMetadata> implements AutoCloseable {
  private final List<T> versions = new CopyOnWriteArrayList<>();
  private final io.fabric8.kubernetes.client.Watch watch;

  public History(Sandbox sandbox, Class<T> kind) {
    watch = sandbox.watch(kind, versions::add);
  }

  /** The successive values of something about the object of this name. */
  public List<String> changes(String name, Function<T, Optional<String>> value) {
    List<String> changes = new ArrayList<>();
    versions.stream()
        .filter(object -> Meta.name(object).equals(name))
        .flatMap(object -> value.apply(object).stream())
        .forEachOrdered(
            next -> {
              if (changes.isEmpty() || !changes.getLast().equals(next)) {
                changes.add(next);
              }
            });
    return changes;
  }

  public List<String> changes(String name, String annotation) {
    return changes(name, object -> Meta.annotation(object, annotation));
  }

  /** The latest version of each object that Decant made for a transfer. */
  public List<T> temporaries() {
    Map<String, T> byUid = new LinkedHashMap<>();
    versions.stream()
        .filter(object -> Meta.has(object, Annotations.SEAL))
        .forEach(object -> byUid.put(Meta.uid(object), object));
    return List.copyOf(byUid.values());
  }

  @Override
  public void close() {
    watch.close();
  }
}
