package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.cache.Caches;
import io.decant.security.pki.KeyRingStore;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps a signed copy of a populator object on the temporary claim, so that a transfer which has
 * begun goes on when the object is deleted.
 */
@ApplicationScoped
public class PopulatorCopies {
  /** With a larger copy the cache would not hold the temporary claim. */
  private static final int LONGEST = 16 << 10;

  private final Caches caches;
  private final KeyRingStore keys;

  @Inject
  PopulatorCopies(Caches caches, KeyRingStore keys) {
    this.caches = caches;
    this.keys = keys;
  }

  Map<String, String> annotation(PersistentVolumeClaim target, HasMetadata populator) {
    String json = Serialization.SERIALIZATION.asJson(populator);
    return json.length() > LONGEST
        ? Map.of()
        : Map.of(
            Annotations.POPULATOR,
            keys.signer().sign(parts(target, Meta.key(populator), json)) + " " + json);
  }

  <T> Optional<T> read(PersistentVolumeClaim target, Key staging, Key populator, Class<T> type) {
    return caches
        .claims()
        .get(staging)
        .filter(claim -> !Meta.deleting(claim))
        .flatMap(claim -> Meta.annotation(claim, Annotations.POPULATOR))
        // A clone that waits for a node copy has no temporary claim yet.
        .or(() -> Meta.annotation(target, Annotations.POPULATOR))
        .map(text -> text.split(" ", 2))
        .filter(
            copy ->
                copy.length == 2
                    && keys.signer().signed(copy[0], parts(target, populator, copy[1])))
        .map(copy -> Serialization.SERIALIZATION.unmarshal(copy[1], type));
  }

  private static Object[] parts(PersistentVolumeClaim target, Key populator, String json) {
    return new Object[] {"populator", Meta.uid(target), populator, json};
  }
}
