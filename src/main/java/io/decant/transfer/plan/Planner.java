package io.decant.transfer.plan;

import static io.decant.transfer.model.PhaseName.CSI_CLONE;
import static io.decant.transfer.model.PhaseName.HOST_CLONE;
import static io.decant.transfer.model.PhaseName.IMPORT;
import static io.decant.transfer.model.PhaseName.PREP_CLAIM;
import static io.decant.transfer.model.PhaseName.REBIND;
import static io.decant.transfer.model.PhaseName.SNAPSHOT;
import static io.decant.transfer.model.PhaseName.SNAPSHOT_CLONE;
import static io.decant.transfer.plan.ClaimRole.RESTORED;
import static io.decant.transfer.plan.ClaimRole.STAGING;
import static io.decant.transfer.plan.ClaimRole.TARGET;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Strategy;
import io.decant.protocol.Job;
import io.decant.protocol.Quantities;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.Plan.Fallback;
import io.decant.transfer.plan.Plan.Step;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Turns facts into a plan, or halts with the reason why there is none yet. It reads nothing else.
 */
@ApplicationScoped
public class Planner {
  private static final String TOPOLOGY = "IncompatibleTopology";

  public Plan plan(Facts facts) {
    Facts.Target target = facts.target();
    if (!target.inPlace()) {
      requirePopulatorClass(target);
    }
    Facts.Cloning cloning = facts.cloning();
    if (cloning == null) {
      if (target.block() && target.content() == Job.Content.ARCHIVE) {
        throw Reason.ERR_INCOMPATIBLE_PVC.halt(
            "An archive can only be unpacked into a Filesystem volume.");
      }
      requireConsumer(target);
      return new Plan(
          Optional.empty(),
          false,
          fill(facts.uploading() ? PhaseName.UPLOAD : IMPORT, target),
          Optional.empty());
    }
    CloneChoice recorded = cloning.wishes().recorded();
    if (recorded != null) {
      requireConsumer(target);
      return recorded.nodeCopy() != null
          ? fromNodeCopy(Optional.empty())
          : clonePlan(
              recorded.strategy(), recorded.throughSnapshot(), target, cloning, Optional.empty());
    }
    Facts.SourceState source = usableSource(target, cloning);
    requireConsumer(target);
    return choose(target, cloning, source);
  }

  private static Plan choose(Facts.Target target, Facts.Cloning cloning, Facts.SourceState source) {
    Facts.Wishes wishes = cloning.wishes();
    boolean snapshotFirst = wishes.inUseAllowed() && source.hasSnapshotClass();
    if (source.writer() != null && !snapshotFirst) {
      Outcome.Explained inUse = Waits.sourceInUse(cloning.origin(), source.writer());
      throw Reason.CLONE_SOURCE_IN_USE.halt(
          inUse.message()
              + (wishes.inUseAllowed()
                  ? " No VolumeSnapshotClass can snapshot it meanwhile."
                  : ""));
    }
    Strategy wanted = wanted(cloning, source);
    Optional<Fallback> obstacle = obstacle(wanted, target, cloning.origin().snapshot(), source);
    // The topology is judged last, so nothing else keeps the storage from cloning a copy there.
    if (wishes.sharesCopy()
        && !snapshotFirst
        && obstacle.filter(why -> why.reason().equals(TOPOLOGY)).isPresent()) {
      return fromNodeCopy(obstacle);
    }
    return clonePlan(
        obstacle.isPresent() ? Strategy.COPY : wanted, snapshotFirst, target, cloning, obstacle);
  }

  /** The strategy to try, before anything rules it out. */
  static Strategy wanted(Facts.Cloning cloning, Facts.SourceState source) {
    Facts.Wishes wishes = cloning.wishes();
    Strategy requested = wishes.requested();
    if (requested != Strategy.COPY
        && (cloning.origin().snapshot() || (wishes.inUseAllowed() && source.hasSnapshotClass()))) {
      return Strategy.SNAPSHOT;
    }
    return requested != null
        ? requested
        : Objects.requireNonNullElse(wishes.override(), wishes.preferred());
  }

  /** The first thing that rules the wanted strategy out. */
  private static Optional<Fallback> obstacle(
      Strategy wanted, Facts.Target target, boolean fromSnapshot, Facts.SourceState source) {
    Facts.Storage storage = target.storage();
    if (target.inPlace() || storage == null) {
      return because("NoPopulator", "the claim is filled in place, not by a populator");
    }
    if (wanted == Strategy.COPY) {
      return Optional.empty();
    }
    boolean sameDriver = source.driver().equals(storage.provisioner());
    if (!fromSnapshot
        && wanted == Strategy.SNAPSHOT
        && !(sameDriver && source.hasSnapshotClass())) {
      return because(
          "NoVolumeSnapshotClass", "no VolumeSnapshotClass serves both the source and the target");
    }
    if (!sameDriver) {
      return because(
          fromSnapshot ? "NoProvisionerMatch" : "IncompatibleProvisioners",
          "the source's driver is \""
              + source.driver()
              + "\" and the target's is \""
              + storage.provisioner()
              + "\"");
    }
    if (storage.provisioner().equals(Claims.LOCAL_PROVISIONER)
        && !Objects.equals(source.className(), target.className())) {
      return because(
          "IncompatibleProvisioners", "local volumes are cloned only within one storage class");
    }
    Optional<Fallback> modes =
        source.block() == target.block()
            ? Optional.empty()
            : because("IncompatibleVolumeModes", "the source and the target differ in volume mode");
    Optional<Fallback> expansion =
        source.capacityBytes() == 0
                || source.capacityBytes() >= target.requestBytes()
                || storage.expands()
            ? Optional.empty()
            : because(
                "NoVolumeExpansion",
                "the target is larger than the source and its class cannot expand volumes");
    Optional<Fallback> topology =
        source.reachable()
            ? Optional.empty()
            : because(TOPOLOGY, "the target must live on a node that does not have the source");
    return (fromSnapshot ? expansion.or(() -> modes) : modes.or(() -> expansion))
        .or(() -> topology);
  }

  private static Plan clonePlan(
      Strategy asked,
      boolean snapshotFirst,
      Facts.Target target,
      Facts.Cloning cloning,
      Optional<Fallback> fallback) {
    boolean fromSnapshot = cloning.origin().snapshot();
    Strategy strategy =
        target.inPlace() || asked == Strategy.COPY
            ? Strategy.COPY
            : fromSnapshot ? Strategy.SNAPSHOT : asked;
    List<Step> steps = new ArrayList<>();
    if (strategy == Strategy.COPY) {
      if (fromSnapshot || snapshotFirst) {
        steps.addAll(restore(RESTORED, fromSnapshot));
      }
      steps.addAll(fill(HOST_CLONE, target));
    } else {
      steps.addAll(
          strategy == Strategy.SNAPSHOT
              ? restore(STAGING, fromSnapshot)
              : List.of(new Step(CSI_CLONE, STAGING), new Step(PREP_CLAIM, STAGING)));
      steps.add(new Step(REBIND, STAGING));
    }
    return new Plan(Optional.of(strategy), snapshotFirst, List.copyOf(steps), fallback);
  }

  private static Plan fromNodeCopy(Optional<Fallback> fallback) {
    List<Step> steps =
        Stream.of(PhaseName.NODE_COPY, PREP_CLAIM, REBIND)
            .map(phase -> new Step(phase, STAGING))
            .toList();
    return new Plan(Optional.of(Strategy.COPY), false, steps, fallback);
  }

  private static List<Step> restore(ClaimRole role, boolean snapshotExists) {
    return Stream.of(SNAPSHOT, SNAPSHOT_CLONE, PREP_CLAIM)
        .skip(snapshotExists ? 1 : 0)
        .map(phase -> new Step(phase, role))
        .toList();
  }

  private static List<Step> fill(PhaseName phase, Facts.Target target) {
    return target.inPlace()
        ? List.of(new Step(phase, TARGET))
        : List.of(new Step(phase, STAGING), new Step(REBIND, STAGING));
  }

  private static Facts.SourceState usableSource(Facts.Target target, Facts.Cloning cloning) {
    Facts.SourceState source = cloning.source();
    if (source == null) {
      throw new Halt(Waits.sourceMissing(cloning.origin()));
    }
    if (target.requestBytes() < source.requestBytes() && !cloning.wishes().permissive()) {
      throw Reason.CLONE_VALIDATION_FAILED.halt(
          "The target requests "
              + Quantities.text(target.requestBytes())
              + ", which is less than the source's "
              + Quantities.text(source.requestBytes())
              + ".");
    }
    if (source.notReady() != null) {
      throw new Halt(Waits.sourceNotReady(cloning.origin(), source.notReady()));
    }
    if (source.content() != target.content()) {
      throw Reason.ERR_INCOMPATIBLE_PVC.halt(
          "The source and the target differ in content type: one is archive, one kubevirt.");
    }
    if (source.block() != target.block() && source.content() != Job.Content.DISK) {
      throw Reason.ERR_INCOMPATIBLE_PVC.halt("Only kubevirt content can change its volume mode.");
    }
    return source;
  }

  private static void requirePopulatorClass(Facts.Target target) {
    if (target.className() == null) {
      throw Reason.NO_STORAGE_CLASS.halt(
          "The claim has no storage class yet: name one, or mark one as the default.");
    }
    if (target.className().isEmpty()) {
      throw Reason.ERR_CLAIM_NOT_VALID.halt(
          "A populator needs a storage class, and this claim's is \"\".");
    }
    Facts.Storage storage = target.storage();
    if (storage == null) {
      throw Reason.ERR_CLAIM_NOT_VALID.halt(
          "The storage class "
              + target.className()
              + " does not exist: create it, or name another.");
    }
    if (!storage.honoursPopulators()) {
      throw Reason.NO_POPULATOR.halt(
          "The provisioner "
              + storage.provisioner()
              + " has no CSIDriver and would not wait for a populator: use a DataVolume or an annotation.");
    }
  }

  private static void requireConsumer(Facts.Target target) {
    if (target.awaitsConsumer()) {
      throw Reason.WAIT_FOR_FIRST_CONSUMER.halt(
          "The storage class waits until the scheduler places a pod that uses the claim. To start without one, add the annotation "
              + Annotations.BIND_IMMEDIATELY
              + ".");
    }
  }

  private static Optional<Fallback> because(String reason, String cause) {
    return Optional.of(new Fallback(reason, "The data is copied, because " + cause + "."));
  }
}
