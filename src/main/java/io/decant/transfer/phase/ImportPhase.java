package io.decant.transfer.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.protocol.Job;
import io.decant.reconcile.Outcome;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.pod.ImageAccess;
import io.decant.transfer.pod.WorkerPod;
import io.decant.transfer.pod.WorkerPods;
import io.decant.transfer.pod.WorkerSupervisor;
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

  private final PhaseClaims claims;
  private final WorkerPods workers;
  private final WorkerSupervisor supervisor;

  private final ImageAccess access;
  private final ClaimPlacement placement;

  @Inject
  ImportPhase(
      PhaseClaims claims,
      WorkerPods workers,
      WorkerSupervisor supervisor,
      ImageAccess access,
      ClaimPlacement placement) {
    this.claims = claims;
    this.workers = workers;
    this.supervisor = supervisor;

    this.access = access;
    this.placement = placement;
  }

  @Override
  public PhaseName name() {
    return PhaseName.IMPORT;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    PersistentVolumeClaim into = claims.toFill(context, role);
    Key key = podOf(context, role);
    Optional<Pod> existing = workers.find(context.owner(), key);
    claims.requireUsable(into);
    Pod pod = existing.orElseGet(() -> start(context, into, key));
    context.transfer().updateWorker(worker -> worker.withPod(key.name()));
    return supervisor.supervise(context, List.of(pod));
  }

  static Key podOf(PhaseContext context, ClaimRole role) {
    Key into = context.key(role);
    String name = "importer-" + into.name();
    return name.length() > LONGEST_NAME
        ? context.temporary("importer-")
        : new Key(into.namespace(), name);
  }

  private Pod start(PhaseContext context, PersistentVolumeClaim into, Key key) {
    supervisor.requireUnused(into, key);
    WorkerPod pod =
        WorkerPods.draft(key, "importer", context.target(), context.request())
            .onNode(placement.chosenNode(into).orElse(null))
            .spoolingUpTo(Math.max(Claims.requestedBytes(into), Claims.capacityBytes(into)))
            .asRoot(context.unpacksWithOwners())
            // Forklift knows no phase Failed: it gives up by the restarts of the importer's
            // container.
            .restartingInPlace(Meta.has(context.target(), Annotations.FORKLIFT_DISK));
    Job job =
        new Job.Import(
            access.provide((RemoteImage) context.request().source(), context.target(), pod),
            context.request().content(),
            supervisor.target(context, into, pod),
            context.unpacksWithOwners());
    return supervisor.startInTurn(
        context, new WorkerPods.Launch(pod, job), placement.nodesOf(into));
  }
}
