package io.decant.transfer.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.Patch;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.Waits;
import io.decant.transfer.model.WorkerStatus;
import io.decant.transfer.nodecopy.NodeCopies;
import io.decant.transfer.nodecopy.NodeCopyRequest;
import io.decant.transfer.plan.ClaimRole;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.status.Transfer;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Clones the source's copy on the target's node, which is made first if need be. */
@ApplicationScoped
public class NodeCopyPhase implements Phase {
  private final Caches caches;
  private final PhaseClaims claims;
  private final NodeCopies copies;
  private final TransferRecords records;
  private final TemporarySizes sizes;

  @Inject
  NodeCopyPhase(
      Caches caches,
      PhaseClaims claims,
      NodeCopies copies,
      TransferRecords records,
      TemporarySizes sizes) {
    this.caches = caches;
    this.claims = claims;
    this.copies = copies;
    this.records = records;
    this.sizes = sizes;
  }

  @Override
  public PhaseName name() {
    return PhaseName.NODE_COPY;
  }

  @Override
  public Outcome advance(PhaseContext context, ClaimRole role) {
    PersistentVolumeClaim clone =
        claims.find(context, role).orElseGet(() -> request(context, role));
    if (Claims.volumeName(clone).isEmpty() && chosenCopy(context).isEmpty()) {
      throw copyDirectly(context);
    }
    claims.requireUsable(clone);
    return Outcome.done();
  }

  private PersistentVolumeClaim request(PhaseContext context, ClaimRole role) {
    Optional<String> node = Claims.selectedNode(context.target());
    PersistentVolumeClaim copy =
        chosenCopy(context)
            .filter(chosen -> Claims.selectedNode(chosen).equals(node))
            .or(
                () ->
                    node.filter(name -> caches.nodes().get(name).isPresent())
                        .flatMap(name -> obtain(context, name)))
            .orElseThrow(() -> copyDirectly(context));
    awaitComplete(context, copy);
    return claims.create(
        context,
        claims
            .draft(context, role, Claims.capacityBytes(copy), node)
            .editMetadata()
            .addToAnnotations(sizes.growthMark(context, copy))
            .endMetadata()
            .editSpec()
            .withNewDataSource(null, copy.getKind(), Meta.name(copy))
            .endSpec());
  }

  private Optional<PersistentVolumeClaim> chosenCopy(PhaseContext context) {
    return context
        .transfer()
        .record()
        .nodeCopy()
        .flatMap(name -> copies.find(name, context.view()));
  }

  private Optional<PersistentVolumeClaim> obtain(PhaseContext context, String node) {
    Transfer transfer = context.transfer();
    // The phase's mark in the timeline is a time at which the request certainly existed.
    transfer.save();
    Instant since = transfer.record().timeline().marks().getLast().at();
    return caches
        .classOf(context.target())
        .flatMap(
            storageClass ->
                copies.obtain(
                    new NodeCopyRequest(
                        context.target(), context.request(), storageClass, node, since, false),
                    context.view(),
                    name -> choose(transfer, name)));
  }

  /** Shows the copy's faults on every clone, and its progress on the one that asked for it. */
  private void awaitComplete(PhaseContext context, PersistentVolumeClaim copy) {
    TransferRecord making = records.of(copy, context.view()).orElseThrow();
    if (making.state() == TransferState.FAILED || making.isBecause(Reason.INSUFFICIENT_CAPACITY)) {
      throw copyDirectly(context);
    }
    boolean first = Meta.is(copy, Annotations.REQUESTED_BY, Meta.key(context.target()).toString());
    if (first) {
      context.transfer().update(next -> next.worker(making.worker()).progress(making.progress()));
    }
    if (making.succeeded()) {
      return;
    }
    TransferRecord.Explanation status = making.status();
    if (status != null && (first || !Reason.routine(status.reason()))) {
      throw making.state() == TransferState.ERROR
          ? Halt.retry(status.reason(), status.message())
          : Halt.waiting(status.reason(), status.message());
    }
    throw Reason.IN_PROGRESS.halt(
        "The source is being copied to this node once for all its clones, into claim "
            + Meta.key(copy)
            + ".");
  }

  /** A copy of its own needs less room, and names its own cause if it fails too. */
  private static Halt copyDirectly(PhaseContext context) {
    context.transfer().beginNewAttempt();
    context.transfer().updateWorker(_ -> WorkerStatus.NONE);
    choose(context.transfer(), null);
    return new Halt(Waits.cleanup());
  }

  private static void choose(Transfer transfer, @Nullable String copy) {
    CloneChoice choice = Objects.requireNonNull(transfer.record().choice());
    transfer.update(next -> next.choice(choice.withNodeCopy(copy)));
    PersistentVolumeClaim target = transfer.claim();
    transfer.save(
        new Patch()
            .annotations(
                target, transfer.summary().adapter().requestCopy(target, transfer.view())));
  }
}
