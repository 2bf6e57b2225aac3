package io.decant.kube.cache;

import io.decant.api.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Optional;

/** Cached reads for one key's passes. A later change to anything read wakes that key. */
public interface CacheView {
  /** For reads that no pass depends on. */
  CacheView UNTRACKED = (_, _) -> {};

  /** Asks to be woken when the object changes, appears, is mounted or is warned about. */
  void follow(String kind, Key key);

  /** Asks to be woken when a PersistentVolume that no claim has appears or changes. */
  default void followFreeVolumes() {
    follow(CacheViews.FREE_VOLUME, CacheViews.ANY);
  }

  default <T extends HasMetadata> Optional<T> get(Watch<T> watch, Key key) {
    follow(watch.kind(), key);
    return watch.get(key);
  }

  /**
   * The same for a claim that is to be cloned. A pod that only reads it wakes nobody, or each
   * worker of a clone would wake all other clones.
   */
  default Optional<PersistentVolumeClaim> source(Watch<PersistentVolumeClaim> claims, Key key) {
    follow(CacheViews.SOURCE_CLAIM, key);
    return claims.get(key);
  }
}
