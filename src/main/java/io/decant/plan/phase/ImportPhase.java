package io.decant.plan.phase;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.cluster.WorkerPod;
import io.decant.plan.Image;
import io.decant.plan.Phase;
import io.decant.plan.Placement;
import io.decant.plan.Slot;
import io.decant.plan.Stage;
import io.decant.plan.Turns;
import io.decant.plan.Work;
import io.decant.protocol.Job;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Fills a claim from an image, in one pod. */
@ApplicationScoped
public class ImportPhase implements Phase {
  private static final int LONGEST_NAME = 253;

  private final Slots slots;
  private final Workers workers;
  private final Filling filling;
  private final Turns turns;
  private final ImageAccess access;
  private final Placement placement;

  @Inject
  ImportPhase(
      Slots slots,
      Workers workers,
      Filling filling,
      ImageAccess access,
      Placement placement,
      Turns turns) {
    this.slots = slots;
    this.workers = workers;
    this.filling = filling;
    this.turns = turns;
    this.access = access;
    this.placement = placement;
  }

  @Override
  public Stage stage() {
    return Stage.IMPORT;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    PersistentVolumeClaim into = slots.toFill(work, slot);
    String name = "importer-" + Meta.name(into);
    Key key =
        name.length() > LONGEST_NAME
            ? work.temporary("importer-")
            : new Key(Meta.namespace(into), name);
    Optional<Pod> existing = workers.find(work.owner(), key);
    slots.requireUsable(into);
    Pod pod = existing.orElseGet(() -> start(work, into, key));
    work.transfer().note(Annotations.IMPORT_POD, key.name());
    return filling.supervise(work, List.of(pod));
  }

  private Pod start(Work work, PersistentVolumeClaim into, Key key) {
    filling.requireUnused(into, key);
    WorkerPod pod =
        Workers.draft(key, "importer", work.target(), work.request())
            .onNode(placement.chosenNode(into).orElse(null));
    Job job =
        new Job.Import(
            access.provide((Image) work.request().origin(), work.target(), pod),
            work.request().content(),
            filling.target(work, into, pod, Meta.uid(work.target())));
    turns.take(work, pod, placement.nodesOf(into));
    return filling.start(work, new Workers.Launch(pod, job));
  }
}
