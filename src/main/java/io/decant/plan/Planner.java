package io.decant.plan;

import static io.decant.plan.Slot.RESTORED;
import static io.decant.plan.Slot.STAGING;
import static io.decant.plan.Slot.TARGET;
import static io.decant.plan.Stage.CSI_CLONE;
import static io.decant.plan.Stage.HOST_CLONE;
import static io.decant.plan.Stage.IMPORT;
import static io.decant.plan.Stage.PREP_CLAIM;
import static io.decant.plan.Stage.REBIND;
import static io.decant.plan.Stage.SNAPSHOT;
import static io.decant.plan.Stage.SNAPSHOT_CLONE;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Sizes;
import io.decant.api.Strategy;
import io.decant.plan.Plan.Fallback;
import io.decant.plan.Plan.Step;
import io.decant.protocol.Job;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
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

  public Plan plan(Facts facts) {
    Facts.Target target = facts.target();
    if (!target.inPlace()) {
      requirePopulatorClass(target);
    }
    Facts.Cloning cloning = facts.cloning();
    if (cloning == null) {
      if (target.block() && target.content() == Job.Content.ARCHIVE) {
        throw Halt.failed(
            "ErrIncompatiblePVC", "An archive can only be unpacked into a Filesystem volume.");
      }
      requireConsumer(target);
      return new Plan(
          Optional.empty(),
          fill(facts.uploading() ? Stage.UPLOAD : IMPORT, target),
          Optional.empty());
    }
    Strategy recorded = cloning.wishes().recorded();
    if (recorded != null) {
      requireConsumer(target);
      return clonePlan(
          recorded, cloning.wishes().recordedThroughSnapshot(), target, cloning, Optional.empty());
    }
    Facts.Source source = usableSource(target, cloning);
    requireConsumer(target);
    return choose(target, cloning, source);
  }

  private static Plan choose(Facts.Target target, Facts.Cloning cloning, Facts.Source source) {
    Facts.Wishes wishes = cloning.wishes();
    boolean snapshotFirst = wishes.inUseAllowed() && source.hasSnapshotClass();
    if (source.writer() != null && !snapshotFirst) {
      Outcome.Waiting inUse = Waits.sourceInUse(cloning.origin(), source.writer());
      throw Halt.waiting(
          inUse.reason(),
          inUse.message()
              + (wishes.inUseAllowed()
                  ? " No VolumeSnapshotClass can snapshot it meanwhile."
                  : ""));
    }
    Strategy wanted = wanted(cloning, source);
    Optional<Fallback> obstacle = obstacle(wanted, target, cloning.origin().snapshot(), source);
    return clonePlan(
        obstacle.isPresent() ? Strategy.COPY : wanted, snapshotFirst, target, cloning, obstacle);
  }

  /** The strategy to try, before anything rules it out. */
  static Strategy wanted(Facts.Cloning cloning, Facts.Source source) {
    Facts.Wishes wishes = cloning.wishes();
    return cloning.origin().snapshot() || (wishes.inUseAllowed() && source.hasSnapshotClass())
        ? Strategy.SNAPSHOT
        : Objects.requireNonNullElse(wishes.override(), wishes.preferred());
  }

  /** The first thing that rules the wanted strategy out. */
  private static Optional<Fallback> obstacle(
      Strategy wanted, Facts.Target target, boolean fromSnapshot, Facts.Source source) {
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
            : because(
                "IncompatibleTopology",
                "the target must live on a node that does not have the source");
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
    return new Plan(Optional.of(strategy), List.copyOf(steps), fallback);
  }

  private static List<Step> restore(Slot slot, boolean snapshotExists) {
    return Stream.of(SNAPSHOT, SNAPSHOT_CLONE, PREP_CLAIM)
        .skip(snapshotExists ? 1 : 0)
        .map(stage -> new Step(stage, slot))
        .toList();
  }

  private static List<Step> fill(Stage stage, Facts.Target target) {
    return target.inPlace()
        ? List.of(new Step(stage, TARGET))
        : List.of(new Step(stage, STAGING), new Step(REBIND, STAGING));
  }

  private static Facts.Source usableSource(Facts.Target target, Facts.Cloning cloning) {
    Facts.Source source = cloning.source();
    if (source == null) {
      throw new Halt(Waits.sourceMissing(cloning.origin()));
    }
    if (target.requestBytes() < source.requestBytes() && !cloning.wishes().permissive()) {
      throw Halt.failed(
          "CloneValidationFailed",
          "The target requests "
              + Sizes.exact(target.requestBytes())
              + ", which is less than the source's "
              + Sizes.exact(source.requestBytes())
              + ".");
    }
    if (source.notReady() != null) {
      throw new Halt(Waits.sourceNotReady(cloning.origin(), source.notReady()));
    }
    if (source.content() != target.content()) {
      throw Halt.failed(
          "ErrIncompatiblePVC",
          "The source and the target differ in content type: one is archive, one kubevirt.");
    }
    if (source.block() != target.block() && source.content() != Job.Content.DISK) {
      throw Halt.failed("ErrIncompatiblePVC", "Only kubevirt content can change its volume mode.");
    }
    return source;
  }

  private static void requirePopulatorClass(Facts.Target target) {
    if (target.className() == null) {
      throw Halt.waiting(
          "NoStorageClass",
          "The claim has no storage class yet: name one, or mark one as the default.");
    }
    if (target.className().isEmpty()) {
      throw Halt.retry(
          "ErrClaimNotValid", "A populator needs a storage class, and this claim's is \"\".");
    }
    Facts.Storage storage = target.storage();
    if (storage == null) {
      throw Halt.retry(
          "ErrClaimNotValid", "The storage class " + target.className() + " does not exist.");
    }
    if (!storage.honoursPopulators()) {
      throw Halt.retry(
          "NoPopulator",
          "The provisioner "
              + storage.provisioner()
              + " has no CSIDriver and would not wait for a populator: use a DataVolume or an annotation.");
    }
  }

  private static void requireConsumer(Facts.Target target) {
    if (target.awaitsConsumer()) {
      throw Halt.waiting(
          Waits.FOR_CONSUMER,
          "The storage class waits for a pod that uses the claim. To start without one, add the annotation "
              + Annotations.BIND_IMMEDIATELY
              + ".");
    }
  }

  private static Optional<Fallback> because(String reason, String cause) {
    return Optional.of(new Fallback(reason, "The data is copied, because " + cause + "."));
  }
}
