package io.decant.transfer.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.kube.cache.WarningEvents;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Volume;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.pod.ShortJobs;
import io.decant.transfer.pod.WorkerPod;
import io.decant.transfer.pod.WorkerPods;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimCondition;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Gets a temporary claim bound, and it and its disk as large as the target, with a pod only where
 * one is needed.
 */
@ApplicationScoped
public class PrepClaimPhase implements Phase {
  private static final Duration SLOW_RESIZE = Duration.ofMinutes(2);

  private final PhaseClaims claims;
  private final WorkerPods workers;
  private final ShortJobs jobs;
  private final ClaimPlacement placement;
  private final WarningEvents warnings;
  private final Writes writes;

  @Inject
  PrepClaimPhase(
      PhaseClaims claims,
      WorkerPods workers,
      ShortJobs jobs,
      ClaimPlacement placement,
      WarningEvents warnings,
      Writes writes) {
    this.claims = claims;
    this.workers = workers;
    this.jobs = jobs;
    this.placement = placement;
    this.warnings = warnings;
    this.writes = writes;
  }

  @Override
  public PhaseName name() {
    return PhaseName.PREP_CLAIM;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    PersistentVolumeClaim claim = claims.get(context, role);
    Key key = context.temporary("prep-");
    Optional<Pod> pod = workers.find(context.owner(), key);
    long wanted = role == ClaimRole.STAGING ? Claims.requestedBytes(context.target()) : 0;
    boolean bound = Claims.bound(claim);
    if (bound && Claims.capacityBytes(claim) >= wanted) {
      if (Meta.has(claim, Annotations.GROW_DISK)) {
        growDisk(context, claim);
      }
      pod.ifPresent(writes::delete);
      return pod.isEmpty()
          ? Outcome.done()
          : Reason.CLEANING_UP.outcome("Waiting for pod " + key + " to go.");
    }
    if (bound && Claims.requestedBytes(claim) < wanted) {
      // A pod that served to bind the claim has mounted it already, and cannot finish this resize.
      pod.ifPresent(writes::delete);
      writes.patch(
          claim,
          new Patch().set(Sizes.quantity(wanted), "spec", "resources", "requests", "storage"));
    } else if (pod.isPresent()
        || placement.unplaced(claim)
        || condition(claim, "FileSystemResizePending").isPresent()) {
      resizeFault(claim)
          .ifPresent(
              fault -> {
                throw stuck(claim, wanted, fault);
              });
      jobs.run(context.owner(), key, context.source(), () -> mount(context, claim, key));
      remountIfStillPending(claim, pod);
    }
    return awaitResize(claim, wanted);
  }

  private WorkerPods.Launch mount(PhaseContext context, PersistentVolumeClaim claim, Key key) {
    WorkerPod pod =
        WorkerPods.draft(key, "cdi-populator-prep", context.target(), context.request())
            .onNode(placement.chosenNode(claim).orElse(null));
    Volume volume = pod.hold(claim);
    return new WorkerPods.Launch(
        pod,
        Meta.has(claim, Annotations.GROW_DISK)
            ? new Job.GrowDisk(volume, context.request().diskBytes())
            : new Job.Mount());
  }

  /** Halts until a pod has done it. The one that bound or resized the claim already has. */
  private void growDisk(PhaseContext context, PersistentVolumeClaim claim) {
    Key key = context.temporary("prep-");
    Report report =
        jobs.run(context.owner(), key, context.source(), () -> mount(context, claim, key));
    if (!report.reason().isEmpty()) {
      context
          .transfer()
          .update(
              next ->
                  next.warning(new TransferRecord.Explanation(report.reason(), report.message())));
      context.transfer().save();
    }
    writes.patch(claim, new Patch().set(null, "metadata", "annotations", Annotations.GROW_DISK));
    throw new Halt(Waits.cleanup());
  }

  /** The pod may have come and gone before the volume was ready for its resize. */
  private void remountIfStillPending(PersistentVolumeClaim claim, Optional<Pod> pod) {
    if (condition(claim, "FileSystemResizePending").isPresent()) {
      pod.filter(done -> Meta.created(done).isBefore(Instant.now().minusSeconds(30)))
          .ifPresent(writes::delete);
    }
  }

  private Outcome awaitResize(PersistentVolumeClaim claim, long wanted) {
    Optional<String> fault = resizeFault(claim);
    Instant since =
        condition(claim, "Resizing")
            .map(PersistentVolumeClaimCondition::getLastTransitionTime)
            .map(Instant::parse)
            .orElse(Meta.created(claim));
    if (fault.isPresent()
        || (Claims.requestedBytes(claim) >= wanted
            && Instant.now().isAfter(since.plus(SLOW_RESIZE)))) {
      throw stuck(
          claim,
          wanted,
          fault.orElse("its driver has not finished in " + SLOW_RESIZE.toMinutes() + " minutes."));
    }
    return Reason.IN_PROGRESS.outcome(
        "The volume is growing to " + Sizes.human(wanted) + ".", Duration.ofSeconds(30));
  }

  private Optional<String> resizeFault(PersistentVolumeClaim claim) {
    return condition(claim, "ControllerResizeError")
        .or(() -> condition(claim, "NodeResizeError"))
        .map(PersistentVolumeClaimCondition::getMessage)
        .or(
            () ->
                condition(claim, "FileSystemResizePending").isPresent()
                    ? Optional.empty()
                    : warnings.latest(claim, "VolumeResizeFailed"));
  }

  private static Halt stuck(PersistentVolumeClaim claim, long wanted, String cause) {
    return Reason.RESIZE_STUCK.halt(
        "The volume of claim "
            + Meta.key(claim)
            + " has "
            + Sizes.human(Claims.capacityBytes(claim))
            + " and does not grow to "
            + Sizes.human(wanted)
            + ": "
            + cause);
  }

  private static Optional<PersistentVolumeClaimCondition> condition(
      PersistentVolumeClaim claim, String type) {
    return Optional.ofNullable(claim.getStatus()).stream()
        .flatMap(status -> status.getConditions().stream())
        .filter(condition -> condition.getType().equals(type))
        .findAny();
  }
}
