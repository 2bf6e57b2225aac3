package io.decant.kube.cache;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.runtime.Deadlines;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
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

  /** Fired in place of a change, for an object that cannot be read. */
  public record Husk(Key key) {}

  private final Event<HasMetadata> changes;
  private final Event<Husk> husks;
  private final Deadlines deadlines;
  private final List<Watch<?>> required = new CopyOnWriteArrayList<>();
  private final List<IfInstalled> optional = new CopyOnWriteArrayList<>();

  @Inject
  Watches(Event<HasMetadata> changes, Event<Husk> husks, Deadlines deadlines) {
    this.husks = husks;
    this.deadlines = deadlines;
    this.changes = changes.select(new Changed.Literal());
  }

  /** Call this no later than {@link Starting}. No pass runs until the watch has synced. */
  public <T extends HasMetadata> Watch<T> of(Informable<T> objects) {
    Watch<T> watch = new Watch<>(objects, this::announce);
    required.add(watch);
    return watch;
  }

  /** A watch that stays empty until its kind is installed. */
  <T extends HasMetadata> Watch<T> optional(
      KubernetesClient client, Class<T> kind, Informable<T> objects) {
    Watch<T> watch = new Watch<>(objects, this::announce);
    Watch<CustomResourceDefinition> definition =
        new Watch<>(
            client
                .resources(CustomResourceDefinition.class)
                .withField("metadata.name", HasMetadata.getFullResourceName(kind)),
            changed -> {
              watch.start();
              announce(changed);
            });
    required.add(definition);
    optional.add(new IfInstalled(watch, definition));
    return watch;
  }

  public void start() {
    required.forEach(Watch::start);
  }

  public void stop() {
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
    return active().filter(watch -> watch.dead(deadlines.watchGap())).map(Watch::kind).toList();
  }

  /** The objects of any kind that have this key, the unreadable ones included. */
  public List<HasMetadata> named(Key key) {
    return active().<HasMetadata>flatMap(watch -> watch.stored(key).stream()).toList();
  }

  private void announce(HasMetadata object) {
    if (Watch.readable(object)) {
      changes.fire(object);
    } else {
      husks.fire(new Husk(Meta.key(object)));
    }
  }

  private Stream<Watch<?>> active() {
    return Stream.concat(
        required.stream(),
        optional.stream().filter(IfInstalled::installed).map(IfInstalled::watch));
  }
}
