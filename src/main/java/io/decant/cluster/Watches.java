package io.decant.cluster;

import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.dsl.Informable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes watches, turns their changes into {@link Changed} events, and knows their health. */
@ApplicationScoped
public class Watches {
  private final Event<HasMetadata> changes;
  private final List<Watch<?>> required = new CopyOnWriteArrayList<>();
  private final Map<String, Watch<?>> optional = new ConcurrentHashMap<>();

  @Inject
  Watches(Event<HasMetadata> changes) {
    this.changes = changes.select(new Changed.Literal());
  }

  /** Call this no later than {@link Starting}. No pass runs until the watch has synced. */
  public <T extends HasMetadata> Watch<T> of(Informable<T> objects) {
    return of(objects, UnaryOperator.identity());
  }

  /** Keeps only what {@code trim} returns, which must index as the whole object does. */
  public <T extends HasMetadata> Watch<T> of(Informable<T> objects, UnaryOperator<T> trim) {
    Watch<T> watch = new Watch<>(objects, trim, changes::fire);
    required.add(watch);
    return watch;
  }

  /** A watch that stays empty until {@link #installed} hears of its kind's definition. */
  <T extends HasMetadata> Watch<T> optional(Class<T> kind, Informable<T> objects) {
    Watch<T> watch = new Watch<>(objects, UnaryOperator.identity(), changes::fire);
    optional.put(HasMetadata.getFullResourceName(kind), watch);
    return watch;
  }

  void installed(@Observes @Changed CustomResourceDefinition definition) {
    Watch<?> watch = optional.get(Meta.name(definition));
    if (watch != null) {
      watch.start();
    }
  }

  void start() {
    required.forEach(Watch::start);
  }

  void stop() {
    all().forEach(Watch::stop);
  }

  /** Announces every cached object again, which mends the effect of a missed event. */
  public void resync() {
    all().forEach(Watch::resync);
  }

  public List<String> unsynced() {
    return required.stream().filter(watch -> !watch.synced()).map(Watch::kind).toList();
  }

  /** Optional kinds do not count: their definitions may be removed at any time. */
  public List<String> dead() {
    return required.stream().filter(Watch::dead).map(Watch::kind).toList();
  }

  private Stream<Watch<?>> all() {
    return Stream.concat(required.stream(), optional.values().stream());
  }
}
