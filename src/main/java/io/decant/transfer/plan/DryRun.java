package io.decant.transfer.plan;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Strategy;
import io.decant.kube.cache.CacheView;
import io.decant.protocol.Quantities;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts a clone that nobody has asked for to the planner. It reads caches and writes nothing. */
@ApplicationScoped
public class DryRun {
  /**
   * What would happen.
   *
   * @param halt what the clone would wait for or fail with first; null if it would start at once
   * @param plan null if {@code halt} leaves no plan in sight
   */
  public record Answer(
      Outcome.@Nullable Explained halt, @Nullable Plan plan, List<Rejection> ruledOut) {}

  /** A strategy faster than the chosen one, why it was not chosen, and what would change that. */
  public record Rejection(String strategy, String reason, String message, String remedy) {}

  private static final List<Strategy> FASTEST_FIRST =
      List.of(Strategy.CSI_CLONE, Strategy.SNAPSHOT, Strategy.COPY);

  private final FactCollector factCollector;
  private final Planner planner;

  @Inject
  DryRun(FactCollector factCollector, Planner planner) {
    this.factCollector = factCollector;
    this.planner = planner;
  }

  public Answer of(PersistentVolumeClaim target, boolean inPlace, Source.Stored source) {
    try {
      return answer(
          planner,
          factCollector.facts(
              target, inPlace, Request.of(source, target), null, CacheView.UNTRACKED));
    } catch (Halt halt) {
      return new Answer(halt.outcome(), null, List.of());
    }
  }

  static Answer answer(Planner planner, Facts facts) {
    try {
      return explained(planner, facts, null);
    } catch (Halt first) {
      try {
        return explained(planner, afterWaiting(facts), first.outcome());
      } catch (Halt lasting) {
        return new Answer(lasting.outcome(), null, List.of());
      }
    }
  }

  private static Answer explained(Planner planner, Facts facts, Outcome.@Nullable Explained halt) {
    Plan plan = planner.plan(facts);
    Facts.Cloning cloning = Objects.requireNonNull(facts.cloning());
    return new Answer(
        halt,
        plan,
        FASTEST_FIRST.stream()
            .takeWhile(faster -> !plan.strategy().equals(Optional.of(faster)))
            .filter(faster -> faster != Strategy.CSI_CLONE || !cloning.origin().snapshot())
            .map(faster -> rejection(planner, facts.target(), cloning, faster))
            .toList());
  }

  /** Asks the planner again, as if the strategy were the one preferred. */
  private static Rejection rejection(
      Planner planner, Facts.Target target, Facts.Cloning cloning, Strategy faster) {
    Facts.Wishes wishes = cloning.wishes();
    Facts.SourceState source = Objects.requireNonNull(cloning.source());
    var insisting = new Facts.Wishes(null, null, faster, faster, wishes.permissive(), false, false);
    Optional<Plan.Fallback> obstacle =
        planner
            .plan(new Facts(target, new Facts.Cloning(cloning.origin(), unused(source), insisting)))
            .fallback();
    Optional<Rejection> unwanted = unwanted(faster, target, cloning, source);
    if (obstacle.isEmpty()) {
      return unwanted.orElseThrow();
    }
    return new Rejection(
        faster.text(),
        obstacle.get().reason(),
        obstacle.get().message(),
        remedy(obstacle.get().reason(), target, source)
            + unwanted.map(too -> " " + too.remedy()).orElse(""));
  }

  /** Why the strategy is not even tried, if that is so. */
  private static Optional<Rejection> unwanted(
      Strategy faster, Facts.Target target, Facts.Cloning cloning, Facts.SourceState source) {
    Facts.Wishes wishes = cloning.wishes();
    Strategy override = wishes.override();
    Strategy wanted = Planner.wanted(cloning, source);
    if (wanted == faster) {
      return Optional.empty();
    }
    if (wishes.inUseAllowed() && source.hasSnapshotClass()) {
      return Optional.of(
          new Rejection(
              faster.text(),
              "CloneInUse",
              "A source that may be in use is read through a snapshot.",
              "Leave out the annotation "
                  + Annotations.CLONE_IN_USE
                  + ", and stop the source's writers."));
    }
    String field =
        override != null
            ? "spec.cloneStrategyOverride of the CDI object"
            : "spec.cloneStrategy of StorageProfile " + target.className();
    return Optional.of(
        new Rejection(
            faster.text(),
            "NotPreferred",
            "The preferred strategy is " + wanted.text() + ".",
            "Set " + field + " to " + faster.text() + "."));
  }

  private static String remedy(String reason, Facts.Target target, Facts.SourceState source) {
    return switch (reason) {
      case "NoPopulator" ->
          "Ask through a DataVolume or a VolumeCloneSource, in a class whose provisioner is a CSI driver or "
              + Claims.LOCAL_PROVISIONER
              + ".";
      case "NoVolumeSnapshotClass" ->
          source.hasSnapshotClass()
              ? sameClass(source)
              : "Use a CSI driver that takes snapshots for both claims, and create a VolumeSnapshotClass for it.";
      case "IncompatibleProvisioners", "NoProvisionerMatch" -> sameClass(source);
      case "IncompatibleVolumeModes" ->
          "Give the target the volume mode "
              + (source.block() ? Claims.BLOCK : Claims.FILESYSTEM)
              + ".";
      case "NoVolumeExpansion" ->
          "Request "
              + Quantities.text(source.capacityBytes())
              + ", or set allowVolumeExpansion on storage class "
              + target.className()
              + ".";
      case "IncompatibleTopology" -> "Let the target live on a node that has the source.";
      default -> "Remove that cause.";
    };
  }

  private static String sameClass(Facts.SourceState source) {
    return source.className() == null
        ? "Give the target a storage class of the driver " + source.driver() + "."
        : "Give the target the source's storage class, " + source.className() + ".";
  }

  /** The facts once a consumer has come and the source's writer has gone. */
  private static Facts afterWaiting(Facts facts) {
    Facts.Target target = facts.target();
    Facts.Cloning cloning = Objects.requireNonNull(facts.cloning());
    Facts.SourceState source = cloning.source();
    return new Facts(
        new Facts.Target(
            target.inPlace(),
            target.className(),
            target.storage(),
            false,
            target.requestBytes(),
            target.block(),
            target.content()),
        new Facts.Cloning(
            cloning.origin(), source == null ? null : unused(source), cloning.wishes()));
  }

  private static Facts.SourceState unused(Facts.SourceState source) {
    return new Facts.SourceState(
        source.notReady(),
        null,
        source.driver(),
        source.className(),
        source.requestBytes(),
        source.capacityBytes(),
        source.block(),
        source.content(),
        source.hasSnapshotClass(),
        source.reachable());
  }
}
