package io.decant.transfer.phase;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.write.EventRecorder;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.UploadWire;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.security.pki.KeyRingStore;
import io.decant.security.pki.UploadKey;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.pod.ProgressReader;
import io.decant.transfer.pod.WorkerPod;
import io.decant.transfer.pod.WorkerPods;
import io.decant.transfer.pod.WorkerSupervisor;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Fills a claim from an upload, in one pod that waits for the proxy to call. */
@ApplicationScoped
public class UploadPhase implements Phase {
  /** What a worker says while it has a part of a file, and no client. */
  private static final Set<String> AWAITING_CLIENT = Set.of("UploadRejected", "UploadPaused");

  private final PhaseClaims claims;
  private final WorkerPods workers;
  private final WorkerSupervisor supervisor;
  private final ClaimPlacement placement;
  private final KeyRingStore keys;
  private final EventRecorder events;

  @Inject
  UploadPhase(
      PhaseClaims claims,
      WorkerPods workers,
      WorkerSupervisor supervisor,
      ClaimPlacement placement,
      KeyRingStore keys,
      EventRecorder events) {
    this.events = events;
    this.claims = claims;
    this.workers = workers;
    this.supervisor = supervisor;
    this.placement = placement;
    this.keys = keys;
  }

  /** Where the worker of a claim is, whichever claim it mounts. */
  public static Key podOf(PersistentVolumeClaim target) {
    return new Key(Meta.namespace(target), "cdi-upload-" + Meta.uid(target));
  }

  @Override
  public PhaseName name() {
    return PhaseName.UPLOAD;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    context.transfer().updateWorker(worker -> worker.withReady(false));
    PersistentVolumeClaim into = claims.toFill(context, role);
    Key key = podOf(context.target());
    Optional<Pod> existing = workers.find(context.owner(), key);
    claims.requireUsable(into);
    Pod pod = existing.orElseGet(() -> start(context, into, key));
    workers.giveSecret(pod, () -> new UploadKey(keys.signer(), Meta.uid(context.target())).files());
    Outcome outcome = supervisor.supervise(context, List.of(pod));

    if (outcome.is(Reason.IN_PROGRESS)) {
      context.transfer().updateWorker(worker -> worker.withReady(true));
      // No bytes flow until a client comes, so being ready for one is what ends a fault.
      context.transfer().update(next -> next.lastFault(null));
      events.normal(
          context.target(), PhaseName.UPLOAD.activity(), "The claim is ready for an upload.");
      Optional<Report> notice = supervisor.notice(pod);
      if (Objects.requireNonNullElse(context.transfer().record().progress().bytesDone(), 0L) == 0
          || notice.map(Report::reason).filter(AWAITING_CLIENT::contains).isPresent()) {
        return Reason.WAITING_FOR_UPLOAD.outcome(
            notice
                .map(Report::message)
                .orElse(
                    "The claim is ready for an upload. Send one, with virtctl image-upload for example."),
            ProgressReader.PERIOD);
      }
    }
    return outcome;
  }

  private Pod start(PhaseContext context, PersistentVolumeClaim into, Key key) {
    supervisor.requireUnused(into, key);
    WorkerPod pod =
        WorkerPods.draft(key, "cdi-upload-server", context.target(), context.request())
            .onNode(placement.chosenNode(into).orElse(null))
            .spoolingUpTo(Math.max(Claims.requestedBytes(into), Claims.capacityBytes(into)))
            .asRoot(context.unpacksWithOwners());
    Job job =
        new Job.Upload(
            context.request().content(),
            context.options().archiveMember().orElse(null),
            supervisor.target(context, into, pod),
            UploadWire.PORT,
            pod.ownSecret(context.owner()),
            context.unpacksWithOwners());
    return supervisor.start(context, new WorkerPods.Launch(pod, job));
  }
}
