package io.decant.move;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.runtime.Starting;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Finds the moves that have yet to end. */
@ApplicationScoped
public class UnfinishedMoves {
  private static final String ALL = "all";

  private final Function<String, List<VolumeMove>> byClaim;

  @Inject
  UnfinishedMoves(CustomResourceCaches resources) {
    byClaim =
        resources
            .moves()
            .index(move -> isActive(move) ? List.of(ALL, move.claim().toString()) : List.of());
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  static boolean isActive(VolumeMove move) {
    return !move.ended() && !Meta.deleting(move);
  }

  public List<VolumeMove> all() {
    return byClaim.apply(ALL);
  }

  /** Of several for one claim, only the oldest runs. */
  public Optional<VolumeMove> firstOf(Key claim) {
    return byClaim.apply(claim.toString()).stream()
        .min(Comparator.<VolumeMove, Instant>comparing(Meta::created).thenComparing(Meta::name));
  }
}
