package io.decant.datavolume;

import io.decant.api.DataSource;
import io.decant.api.NamespacedName;
import io.decant.plan.Origin;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Follows a DataSource to the claim or snapshot behind it. */
final class DataSources {
  private DataSources() {}

  /** Halts if the chain is broken. {@code lookup} reads one DataSource. */
  static Origin.Stored resolve(Key key, Function<Key, Optional<DataSource>> lookup) {
    DataSource.Source source = read(key, lookup);
    NamespacedName next = source.dataSource();
    if (next != null) {
      Key hop = next.from(key.namespace());
      if (!hop.namespace().equals(key.namespace())) {
        throw Halt.retry(
            "CrossNamespaceReference",
            "The DataSource " + key + " may name only a DataSource in its own namespace.");
      }
      source = read(hop, lookup);
      if (source.dataSource() != null) {
        throw Halt.retry(
            hop.equals(key) ? "SelfReference" : "MaxDepthReached",
            "The DataSource "
                + key
                + " must reach a claim or snapshot through at most one other DataSource.");
      }
    }
    return stored(source.pvc(), source.snapshot(), key.namespace())
        .orElseThrow(
            () -> Halt.waiting("NoSource", "The DataSource " + key + " names no source yet."));
  }

  static Optional<Origin.Stored> stored(
      @Nullable NamespacedName claim, @Nullable NamespacedName snapshot, String namespace) {
    return Optional.ofNullable(claim)
        .map(name -> Origin.Stored.claim(name.from(namespace)))
        .or(
            () ->
                Optional.ofNullable(snapshot)
                    .map(name -> Origin.Stored.snapshot(name.from(namespace))));
  }

  /** Only the spec: the status is no subresource, so a tenant can write it. */
  private static DataSource.Source read(Key key, Function<Key, Optional<DataSource>> lookup) {
    return lookup
        .apply(key)
        .map(found -> found.getSpec().source())
        .orElseThrow(
            () -> Halt.waiting("NotFound", "The DataSource " + key + " does not exist yet."));
  }
}
