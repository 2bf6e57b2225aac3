package io.decant.plan.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.cluster.Pods;
import io.decant.cluster.Policy;
import io.decant.plan.Phase;
import io.decant.plan.Slot;
import io.decant.plan.Sources;
import io.decant.plan.Stage;
import io.decant.plan.Waits;
import io.decant.plan.Work;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Copies a claim: in one pod where both volumes can be mounted together, and otherwise in two. */
@ApplicationScoped
public class HostClonePhase implements Phase {
  private final Slots slots;
  private final Sources sources;
  private final Workers workers;
  private final CopyPods copyPods;
  private final Filling filling;
  private final Policy policy;

  @Inject
  HostClonePhase(
      Slots slots,
      Sources sources,
      Workers workers,
      CopyPods copyPods,
      Filling filling,
      Policy policy) {
    this.slots = slots;
    this.sources = sources;
    this.workers = workers;
    this.copyPods = copyPods;
    this.filling = filling;
    this.policy = policy;
  }

  @Override
  public Stage stage() {
    return Stage.HOST_CLONE;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    Key writerKey =
        new Key(work.key(slot).namespace(), "clone-target-pod-" + Meta.uid(work.target()));
    Optional<Pod> writer = workers.find(work.owner(), writerKey);
    PersistentVolumeClaim from =
        work.plan().readsRestoredClaim()
            ? slots.get(work, Slot.RESTORED)
            : source(work, slot, writer);
    PersistentVolumeClaim into =
        slots
            .find(work, slot)
            .orElseGet(
                () ->
                    slots.create(
                        work, slots.draft(work, slot, size(work, from), Optional.empty())));
    slots.requireUsable(into);
    List<Pod> pods = copyPods.ensure(work, from, into, writerKey, writer);
    if (slot == Slot.TARGET) {
      work.transfer().note(Annotations.CLONING_PODS, "exist");
    }
    return copyPods.splitIfStuck(work, into, pods, filling.supervise(work, pods));
  }

  /** A copy that a writer overlapped may hold parts of two states, so it never counts. */
  private PersistentVolumeClaim source(Work work, Slot slot, Optional<Pod> writer) {
    Optional<String> intruder = sources.writer(work.source(), work.view());
    if (intruder.isPresent()) {
      boolean begun =
          Filling.begun(work)
              || Filling.restarts(work) > 0
              || writer.filter(pod -> !Pods.phase(pod).equals(Pods.PENDING)).isPresent();
      if (begun && slot == Slot.TARGET) {
        work.transfer().note(Annotations.POD_PHASE, null);
        work.transfer().note(Annotations.POD_RESTARTS, null);
        throw Halt.failed(
            "CloneSourceChanged",
            "Pod "
                + intruder.get()
                + " mounted the source writable during the copy, so the claim holds no usable clone.");
      }
      throw slots.startOver(work, Waits.sourceInUse(work.source(), intruder.get()));
    }
    // A source that is being deleted stays for as long as the copy has it mounted.
    return sources
        .claim(work.source().key(), work.view())
        .filter(_ -> writer.isPresent())
        .orElseGet(() -> sources.readyClaim(work.source(), work.view()));
  }

  /**
   * A device's whole content must fit in a file. A target that allows for that is not inflated
   * again.
   */
  private long size(Work work, PersistentVolumeClaim from) {
    PersistentVolumeClaim target = work.target();
    long needed =
        Claims.block(from) && !Claims.block(target)
            ? Sizes.required(Claims.capacityBytes(from), policy.overhead(Claims.className(target)))
            : 0;
    return Math.max(Claims.requestedBytes(target), needed);
  }
}
