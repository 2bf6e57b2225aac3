package io.decant.plan.phase;

import io.decant.access.Identity;
import io.decant.access.TransferKey;
import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.cluster.Events;
import io.decant.cluster.WorkerPod;
import io.decant.plan.Phase;
import io.decant.plan.Placement;
import io.decant.plan.Slot;
import io.decant.plan.Stage;
import io.decant.plan.Waits;
import io.decant.plan.Work;
import io.decant.protocol.Job;
import io.decant.protocol.UploadWire;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Fills a claim from an upload, in one pod that waits for the proxy to call. */
@ApplicationScoped
public class UploadPhase implements Phase {
  private final Slots slots;
  private final Workers workers;
  private final Filling filling;
  private final Placement placement;
  private final Identity identity;
  private final Events events;

  @Inject
  UploadPhase(
      Slots slots,
      Workers workers,
      Filling filling,
      Placement placement,
      Identity identity,
      Events events) {
    this.events = events;
    this.slots = slots;
    this.workers = workers;
    this.filling = filling;
    this.placement = placement;
    this.identity = identity;
  }

  /** Where the worker of a claim is, whichever claim it mounts. */
  public static Key podOf(PersistentVolumeClaim target) {
    return new Key(Meta.namespace(target), "cdi-upload-" + Meta.uid(target));
  }

  @Override
  public Stage stage() {
    return Stage.UPLOAD;
  }

  @Override
  public Outcome advance(Work work, Slot slot) {
    work.transfer().note(Annotations.POD_READY, false);
    PersistentVolumeClaim into = slots.toFill(work, slot);
    Key key = podOf(work.target());
    Optional<Pod> existing = workers.find(work.owner(), key);
    slots.requireUsable(into);
    Pod pod = existing.orElseGet(() -> start(work, into, key));
    workers.giveSecret(
        work.owner(),
        pod,
        () -> new TransferKey(identity.signer(), Meta.uid(work.target())).files());
    Outcome outcome = filling.supervise(work, List.of(pod));

    if (outcome instanceof Outcome.Waiting waiting && waiting.reason().equals(Waits.IN_PROGRESS)) {
      work.transfer().note(Annotations.POD_READY, true);
      events.normal(work.target(), Stage.UPLOAD.activity(), "The claim is ready for an upload.");
    }
    return outcome;
  }

  private Pod start(Work work, PersistentVolumeClaim into, Key key) {
    filling.requireUnused(into, key);
    WorkerPod pod =
        Workers.draft(key, "cdi-upload-server", work.target(), work.request())
            .onNode(placement.chosenNode(into).orElse(null));
    Job job =
        new Job.Upload(
            work.request().content(),
            Meta.annotation(work.target(), Annotations.ARCHIVE_MEMBER).orElse(null),
            filling.target(work, into, pod, Meta.uid(work.target())),
            UploadWire.PORT,
            pod.secret(key.name()));
    return filling.start(work, new Workers.Launch(pod, job));
  }
}
