package io.decant.datasource;

import io.decant.api.DataSource;
import io.decant.api.Key;
import io.decant.api.NamespacedName;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Source;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Follows a DataSource to the claim or snapshot behind it. */
public final class DataSourceResolver {
  private DataSourceResolver() {}

  /** Halts if the chain is broken. {@code lookup} reads one DataSource. */
  public static Source.Stored resolve(Key key, Function<Key, Optional<DataSource>> lookup) {
    DataSource.Source source = read(key, lookup);
    NamespacedName next = source.dataSource();
    if (next != null) {
      Key hop = next.from(key.namespace());
      if (!hop.namespace().equals(key.namespace())) {
        throw Reason.CROSS_NAMESPACE_REFERENCE.halt(
            "The DataSource " + key + " may name only a DataSource in its own namespace.");
      }
      source = read(hop, lookup);
      if (source.dataSource() != null) {
        Reason reason = hop.equals(key) ? Reason.SELF_REFERENCE : Reason.MAX_DEPTH_REACHED;
        throw reason.halt(
            "The DataSource "
                + key
                + " must reach a claim or snapshot through at most one other DataSource.");
      }
    }
    return stored(source.pvc(), source.snapshot(), key.namespace())
        .orElseThrow(
            () -> Reason.NO_SOURCE.halt("The DataSource " + key + " names no source yet."));
  }

  public static Optional<Source.Stored> stored(
      @Nullable NamespacedName claim, @Nullable NamespacedName snapshot, String namespace) {
    return Optional.ofNullable(claim)
        .map(name -> Source.Stored.claim(name.from(namespace)))
        .or(
            () ->
                Optional.ofNullable(snapshot)
                    .map(name -> Source.Stored.snapshot(name.from(namespace))));
  }

  /** Only the spec: the status is no subresource, so a tenant can write it. */
  private static DataSource.Source read(Key key, Function<Key, Optional<DataSource>> lookup) {
    return lookup
        .apply(key)
        .map(found -> found.getSpec().source())
        .orElseThrow(
            () ->
                Reason.NOT_FOUND.halt(
                    "The DataSource "
                        + key
                        + " does not exist yet: create it, or correct its name."));
  }
}
