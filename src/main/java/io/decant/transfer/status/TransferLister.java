package io.decant.transfer.status;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.runtime.Settings;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.TransferRecord;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every request to fill a claim, past or present. Any replica can tell, from its caches. */
@ApplicationScoped
public class TransferLister {
  /** A transfer, by the name and storage class of its claim. */
  public record Item(Key key, @Nullable String className, TransferRecord record) {}

  private final Caches caches;
  private final KeyRingStore keys;
  private final TransferRecords records;
  private final Settings settings;
  private final List<UnclaimedTransfers> unclaimed;

  @Inject
  TransferLister(
      Caches caches,
      KeyRingStore keys,
      TransferRecords records,
      Settings settings,
      Instance<UnclaimedTransfers> unclaimed) {
    this.caches = caches;
    this.keys = keys;
    this.records = records;
    this.settings = settings;
    this.unclaimed = unclaimed.stream().toList();
  }

  public Stream<Item> all() {
    return Stream.concat(withClaims(), unclaimed.stream().flatMap(UnclaimedTransfers::all));
  }

  public Stream<Item> withClaims() {
    return among(caches.claims().list().stream());
  }

  public Stream<Item> in(String namespace) {
    return Stream.concat(among(caches.claims().list(namespace).stream()), unclaimedIn(namespace));
  }

  public Optional<Item> of(Key claim) {
    return among(caches.claims().get(claim).stream())
        .findAny()
        .or(
            () ->
                unclaimedIn(claim.namespace()).filter(item -> item.key().equals(claim)).findAny());
  }

  private Stream<Item> unclaimedIn(String namespace) {
    return unclaimed.stream().flatMap(kind -> kind.in(namespace));
  }

  /** A replica is scraped before it is ready, when it cannot check a record yet. */
  private Stream<Item> among(Stream<PersistentVolumeClaim> claims) {
    return claims
        // Its move is listed in its place, where the tenant can see it.
        .filter(claim -> !settings.isMoveClaim(Meta.key(claim)))
        .filter(claim -> keys.isLoaded() || !Meta.has(claim, Annotations.TRANSFER))
        .flatMap(
            claim ->
                records
                    .of(claim, CacheView.UNTRACKED)
                    .map(record -> new Item(Meta.key(claim), Claims.className(claim), record))
                    .stream());
  }
}
