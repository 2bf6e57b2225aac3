package io.decant.plan.phase;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.cluster.Patch;
import io.decant.cluster.Warnings;
import io.decant.cluster.WorkerPod;
import io.decant.cluster.Writes;
import io.decant.plan.Phase;
import io.decant.plan.Placement;
import io.decant.plan.Slot;
import io.decant.plan.Stage;
import io.decant.plan.Waits;
import io.decant.plan.Work;
import io.decant.protocol.Job;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimCondition;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Gets a temporary claim bound and as large as the target, with a pod only where one is needed. */
@ApplicationScoped
public class PrepClaimPhase implements Phase {
  private static final Duration SLOW_RESIZE = Duration.ofMinutes(2);

  private final Slots slots;
  private final Workers workers;
  private final Placement placement;
  private final Warnings warnings;
  private final Writes writes;

  @Inject
  PrepClaimPhase(
      Slots slots, Workers workers, Placement placement, Warnings warnings, Writes writes) {
    this.slots = slots;
    this.workers = workers;
    this.placement = placement;
    this.warnings = warnings;
    this.writes = writes;
  }

  @Override
  public Stage stage() {
    return Stage.PREP_CLAIM;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    PersistentVolumeClaim claim = slots.get(work, slot);
    Key key = work.temporary("prep-");
    Optional<Pod> pod = workers.find(work.owner(), key);
    long wanted = slot == Slot.STAGING ? Claims.requestedBytes(work.target()) : 0;
    boolean bound = Claims.bound(claim);
    if (bound && Claims.capacityBytes(claim) >= wanted) {
      pod.ifPresent(writes::delete);
      return pod.isEmpty()
          ? Outcome.done()
          : new Outcome.Waiting(Waits.FOR_CLEANUP, "Waiting for pod " + key.name() + " to go.");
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
      workers.errand(work.owner(), key, () -> mount(work, claim, key));
      remountIfStillPending(claim, pod);
    }
    return awaitResize(claim, wanted);
  }

  private Workers.Launch mount(Work work, PersistentVolumeClaim claim, Key key) {
    WorkerPod pod =
        Workers.draft(key, "cdi-populator-prep", work.target(), work.request())
            .onNode(placement.chosenNode(claim).orElse(null));
    pod.hold(claim);
    return new Workers.Launch(pod, new Job.Mount());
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
    return new Outcome.Waiting(
        Waits.IN_PROGRESS,
        "The volume is growing to " + Sizes.human(wanted) + ".",
        Duration.ofSeconds(30));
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
    return Halt.retry(
        "ResizeStuck",
        "The volume has "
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
