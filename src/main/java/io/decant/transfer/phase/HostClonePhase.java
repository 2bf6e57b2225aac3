package io.decant.transfer.phase;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.Waits;
import io.decant.transfer.model.WorkerStatus;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.pod.WorkerPods;
import io.decant.transfer.pod.WorkerSupervisor;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Copies a claim: in one pod where both volumes can be mounted together, and otherwise in two. */
@ApplicationScoped
public class HostClonePhase implements Phase {
  private final PhaseClaims claims;
  private final CloneSources sources;
  private final WorkerPods workers;
  private final CopyPods copyPods;
  private final WorkerSupervisor supervisor;
  private final TemporarySizes sizes;

  @Inject
  HostClonePhase(
      PhaseClaims claims,
      CloneSources sources,
      WorkerPods workers,
      CopyPods copyPods,
      WorkerSupervisor supervisor,
      TemporarySizes sizes) {
    this.claims = claims;
    this.sources = sources;
    this.workers = workers;
    this.copyPods = copyPods;
    this.supervisor = supervisor;
    this.sizes = sizes;
  }

  @Override
  public PhaseName name() {
    return PhaseName.HOST_CLONE;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    Key writerKey =
        new Key(context.key(role).namespace(), "clone-target-pod-" + Meta.uid(context.target()));
    Optional<Pod> writer = workers.find(context.owner(), writerKey);
    PersistentVolumeClaim from =
        context.plan().readsRestoredClaim()
            ? claims.get(context, ClaimRole.RESTORED)
            : source(context, role, writer);
    PersistentVolumeClaim into =
        claims
            .find(context, role)
            .orElseGet(
                () ->
                    claims.create(
                        context,
                        claims.draft(
                            context,
                            role,
                            sizes.toCopy(context.target(), from),
                            Optional.empty())));
    claims.requireUsable(into);
    List<Pod> pods = copyPods.ensure(context, from, into, writerKey, writer);

    return copyPods.splitIfStuck(context, into, pods, supervisor.supervise(context, pods));
  }

  /** A copy that a writer overlapped may hold parts of two states, so it never counts. */
  private PersistentVolumeClaim source(PhaseContext context, ClaimRole role, Optional<Pod> writer) {
    Optional<String> sourceWriter = sources.writer(context.source(), context.view());
    if (sourceWriter.isPresent()) {
      boolean begun =
          context.transfer().record().worker().begun()
              || writer.filter(pod -> !Pods.phase(pod).equals(Pods.PENDING)).isPresent();
      if (begun && role == ClaimRole.TARGET) {
        context.transfer().updateWorker(_ -> WorkerStatus.NONE);
        throw Reason.CLONE_SOURCE_CHANGED.halt(
            "Pod "
                + sourceWriter.get()
                + " mounted the source writable during the copy, so the claim holds no usable clone.");
      }
      throw claims.startOver(context, Waits.sourceInUse(context.source(), sourceWriter.get()));
    }
    // A source that is being deleted stays for as long as the copy has it mounted.
    return sources
        .claim(context.source().key(), context.view())
        .filter(_ -> writer.isPresent())
        .orElseGet(() -> sources.readyClaim(context.source(), context.view()));
  }
}
