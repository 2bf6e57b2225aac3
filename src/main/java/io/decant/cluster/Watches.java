package io.decant.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes watches, turns their changes into {@link Changed} events, and knows their health. */
@ApplicationScoped
public class Watches {
  /** The watch of a kind that may not be installed, and the watch of its definition. */
  private record IfInstalled(Watch<?> watch, Watch<CustomResourceDefinition> definition) {
    boolean installed() {
      return !definition.list().isEmpty();
    }
  }

  private final Event<HasMetadata> changes;
  private final List<Watch<?>> required = new CopyOnWriteArrayList<>();
  private final List<IfInstalled> optional = new CopyOnWriteArrayList<>();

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

  /** A watch that stays empty until its kind is installed. */
  <T extends HasMetadata> Watch<T> optional(
      KubernetesClient client, Class<T> kind, Informable<T> objects) {
    Watch<T> watch = new Watch<>(objects, UnaryOperator.identity(), changes::fire);
    Watch<CustomResourceDefinition> definition =
        new Watch<>(
            client
                .resources(CustomResourceDefinition.class)
                .withField("metadata.name", HasMetadata.getFullResourceName(kind)),
            UnaryOperator.identity(),
            _ -> watch.start());
    required.add(definition);
    optional.add(new IfInstalled(watch, definition));
    return watch;
  }

  void start() {
    required.forEach(Watch::start);
  }

  void stop() {
    required.forEach(Watch::stop);
    optional.forEach(kind -> kind.watch().stop());
  }

  /** Announces every cached object again, which mends the effect of a missed event. */
  public void resync() {
    active().forEach(Watch::resync);
  }

  public List<String> unsynced() {
    return active().filter(watch -> !watch.synced()).map(Watch::kind).toList();
  }

  public List<String> dead() {
    return active().filter(Watch::dead).map(Watch::kind).toList();
  }

  private Stream<Watch<?>> active() {
    return Stream.concat(
        required.stream(),
        optional.stream().filter(IfInstalled::installed).map(IfInstalled::watch));
  }
}
