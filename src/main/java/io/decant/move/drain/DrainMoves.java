package io.decant.move.drain;

import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.NodeDrain;
import io.decant.api.VolumeMove;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.move.MoveClaims;
import io.decant.move.UnfinishedMoves;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Digests;
import io.decant.runtime.Settings;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.Waits;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Makes the VolumeMoves of a drain, for a whole group of claims at a time. */
@ApplicationScoped
class DrainMoves {
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final UnfinishedMoves moves;
  private final MoveClaims claims;
  private final ClaimGroups groups;
  private final DrainDestinations destinations;
  private final Settings settings;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  DrainMoves(
      Caches caches,
      CustomResourceCaches resources,
      UnfinishedMoves moves,
      MoveClaims claims,
      ClaimGroups groups,
      DrainDestinations destinations,
      Settings settings,
      LiveReader live,
      Writes writes) {
    this.caches = caches;
    this.resources = resources;
    this.moves = moves;
    this.claims = claims;
    this.groups = groups;
    this.destinations = destinations;
    this.settings = settings;
    this.live = live;
    this.writes = writes;
  }

  /** What one pass has learnt and started, which the cache may not show yet. */
  final class Round {
    private final NodeDrain drain;
    private final Map<String, Long> pending = new HashMap<>();
    private final Map<Key, Outcome.Explained> decided = new HashMap<>();
    private long atWork;

    private Round(NodeDrain drain) {
      this.drain = drain;
      for (VolumeMove move : moves.all()) {
        if (!claims.hasNewVolume(move)) {
          long bytes = caches.claims().get(move.claim()).map(Claims::requestedBytes).orElse(0L);
          move.node().ifPresent(node -> pending.merge(node, bytes, Long::sum));
        }
        atWork += Meta.controls(drain, move) && isAtWork(move) ? 1 : 0;
      }
    }

    /** Why the claim is still on the node. It starts the claim's move if it is time. */
    Outcome.Explained explain(PersistentVolumeClaim claim) {
      Optional<VolumeMove> move = moveOf(claim);
      if (move.isPresent()) {
        return statusOf(move.get());
      }
      if (!decided.containsKey(Meta.key(claim))) {
        List<PersistentVolumeClaim> group = groups.around(claim);
        Outcome.Explained outcome = (Outcome.Explained) ApiErrors.outcomeOf(() -> start(group));
        group.forEach(member -> decided.put(Meta.key(member), outcome));
      }
      return Objects.requireNonNull(decided.get(Meta.key(claim)));
    }

    /** A claim cannot be used while it waits for its last copy, so moves do not wait in line. */
    private Outcome start(List<PersistentVolumeClaim> group) {
      if (TransferControls.of(drain).paused()) {
        return Waits.paused(null);
      }
      if (atWork >= settings.limits().perNode()) {
        return Reason.QUEUED.outcome("Other volumes of the node move first.");
      }
      List<PersistentVolumeClaim> here =
          group.stream()
              .filter(
                  member ->
                      caches
                          .volumeOf(member)
                          .filter(volume -> Meta.is(volume, LocalVolume.NODE, drain.node()))
                          .isPresent())
              .toList();
      List<PersistentVolumeClaim> leaving = new ArrayList<>();
      Optional<String> chosen = Optional.empty();
      for (PersistentVolumeClaim member : here) {
        // Read live, since a second choice for the group would split it.
        Optional<VolumeMove> move =
            moveOf(member).or(() -> live.get(VolumeMove.class, nameFor(member)));
        if (move.isEmpty()) {
          leaving.add(member);
        } else if (chosen.isEmpty()) {
          chosen = move.get().node().filter(node -> !node.equals(drain.node()));
        }
      }
      if (!leaving.isEmpty()) {
        String node =
            chosen.orElseGet(() -> destinations.choose(drain.node(), group, leaving, pending));
        live.confirm(drain);
        leaving.forEach(member -> create(member, node));
      }
      return Reason.IN_PROGRESS.outcome("Its VolumeMove is new.");
    }

    private void create(PersistentVolumeClaim claim, String node) {
      Key key = nameFor(claim);
      var move = new VolumeMove();
      move.setMetadata(
          new ObjectMetaBuilder()
              .withNamespace(key.namespace())
              .withName(key.name())
              .withLabels(Labels.COMMON)
              .withOwnerReferences(Meta.controlledBy(drain))
              .build());
      move.setSpec(new VolumeMove.Spec(Meta.name(claim), node, null));
      writes.create(move);
      pending.merge(node, Claims.requestedBytes(claim), Long::sum);
      atWork++;
    }

    private Optional<VolumeMove> moveOf(PersistentVolumeClaim claim) {
      return moves.firstOf(Meta.key(claim)).or(() -> resources.moves().get(nameFor(claim)));
    }

    private Key nameFor(PersistentVolumeClaim claim) {
      return new Key(
          Meta.namespace(claim),
          "drain-" + Digests.of(Meta.uid(drain), Meta.uid(claim)).substring(0, 16));
    }
  }

  Round begin(NodeDrain drain) {
    return new Round(drain);
  }

  /** One that waits for a pod, a pause or a remedy leaves its place to another. */
  private static boolean isAtWork(VolumeMove move) {
    return Condition.find(move.status().conditions(), Condition.COMPLETE)
        .map(Condition::reason)
        .map(reason -> Reason.routine(reason) && !reason.equals(Reason.PAUSED.text()))
        .orElse(true);
  }

  /** Without the figures of a copy, for which the drain would be written all the time. */
  static Outcome.Explained statusOf(VolumeMove move) {
    String name = "VolumeMove " + Meta.name(move);
    Optional<Condition> why =
        Condition.find(move.status().conditions(), Condition.COMPLETE).filter(_ -> !isAtWork(move));
    return why.<Outcome.Explained>map(
            found ->
                new Outcome.Waiting(
                    String.valueOf(found.reason()),
                    name
                        + (move.ended() ? " has failed; delete it to try again. " : ": ")
                        + found.message()))
        .orElse(Reason.IN_PROGRESS.outcome(name + " is at work."));
  }
}
