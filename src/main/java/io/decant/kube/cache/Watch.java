package io.decant.kube.cache;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The cache of one kind. It may lag the cluster, and its objects are shared: copy to edit. They
 * hold only what {@link CacheTrimmer} keeps, and those that cannot be read are hidden.
 */
public final class Watch<T extends HasMetadata> {
  private static final Logger LOG = Logger.getLogger(Watch.class.getName());

  private final String kind;
  private final SharedIndexInformer<T> informer;
  private final Consumer<HasMetadata> changed;
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile Instant lastSeenWatching = Instant.now();

  Watch(Informable<T> objects, Consumer<HasMetadata> changed) {
    this.informer = objects.withLimit(500L).runnableInformer(0);
    this.kind = informer.getApiTypeClass().getSimpleName();
    this.changed = changed;
    informer.itemStore(
        new BasicItemStore<T>(Cache::metaNamespaceKeyFunc) {
          @Override
          public T put(String key, T object) {
            object.getMetadata().setManagedFields(List.of());
            return super.put(key, object);
          }
        });
    informer.exceptionHandler(
        (_, fault) -> {
          LOG.warning(() -> "The watch of " + kind + " will be retried: " + fault.getMessage());
          return true;
        });
    informer.addEventHandler(
        new ResourceEventHandler<T>() {
          @Override
          public void onAdd(T object) {
            changed.accept(object);
          }

          @Override
          public void onUpdate(T before, T after) {
            changed.accept(after);
          }

          @Override
          public void onDelete(T object, boolean finalStateUnknown) {
            changed.accept(object);
          }
        });
  }

  /** Adds an index and returns its look-up. */
  public Function<String, List<T>> index(Function<T, List<String>> values) {
    String name = UUID.randomUUID().toString();
    informer.addIndexers(
        Map.of(name, object -> readable(object) ? values.apply(object) : List.of()));
    return value -> informer.getIndexer().byIndex(name, value);
  }

  public Optional<T> get(Key key) {
    return stored(key).filter(Watch::readable);
  }

  /** A cluster-scoped object. */
  public Optional<T> get(@Nullable String name) {
    return Meta.text(name).flatMap(present -> get(Key.cluster(present)));
  }

  public List<T> list() {
    return informer.getStore().list().stream().filter(Watch::readable).toList();
  }

  public List<T> list(String namespace) {
    return informer.getIndexer().byIndex(Cache.NAMESPACE_INDEX, namespace).stream()
        .filter(Watch::readable)
        .toList();
  }

  public boolean synced() {
    return informer.hasSynced();
  }

  Optional<T> stored(Key key) {
    return Optional.ofNullable(informer.getStore().getByKey(key.toString()));
  }

  static boolean readable(HasMetadata object) {
    return CacheNotes.unreadable(object).isEmpty();
  }

  public Class<T> type() {
    return informer.getApiTypeClass();
  }

  public String kind() {
    return kind;
  }

  void start() {
    if (started.compareAndSet(false, true)) {
      lastSeenWatching = Instant.now();
      informer.start();
    }
  }

  void stop() {
    informer.stop();
  }

  void resync() {
    informer.getStore().list().forEach(changed);
  }

  /**
   * The client reconnects by itself; a watch that stays down for {@code gap} is not coming back.
   */
  boolean dead(Duration gap) {
    if (!started.get() || informer.isWatching()) {
      lastSeenWatching = Instant.now();
      return false;
    }
    return informer.stopped().toCompletableFuture().isDone()
        || lastSeenWatching.plus(gap).isBefore(Instant.now());
  }
}
