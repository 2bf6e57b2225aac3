package io.decant.transfer.phase;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.Writes;
import io.decant.protocol.Job;
import io.decant.protocol.Target;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.Waits;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.pod.WorkerPod;
import io.decant.transfer.pod.WorkerPods;
import io.decant.transfer.pod.WorkerState;
import io.decant.transfer.pod.WorkerSupervisor;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Makes the pod or pods of a copy, and introduces two of them to each other. */
@ApplicationScoped
public class CopyPods {
  private static final String COPIER = "cdi-clone-copy";
  private static final String RECEIVER = "cdi-clone-target";
  private static final String SENDER = "cdi-clone-source";
  private static final int PORT = 8443;
  private static final String KEY_FILE = "key";

  /** How long one pod may look for a node that has the source and room for the target. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final WorkerPods workers;
  private final WorkerSupervisor supervisor;

  private final ClaimPlacement placement;
  private final ClaimMounts mounts;
  private final KeyRingStore keys;
  private final Writes writes;

  @Inject
  CopyPods(
      WorkerPods workers,
      WorkerSupervisor supervisor,
      ClaimPlacement placement,
      ClaimMounts mounts,
      KeyRingStore keys,
      Writes writes) {
    this.workers = workers;
    this.supervisor = supervisor;

    this.placement = placement;
    this.mounts = mounts;
    this.keys = keys;
    this.writes = writes;
  }

  /** The pod that writes, then the one that sends, if there is one. */
  List<Pod> ensure(
      PhaseContext context,
      PersistentVolumeClaim from,
      PersistentVolumeClaim into,
      Key writerKey,
      Optional<Pod> existing) {
    Key senderKey = context.temporary("clone-source-pod-");
    Optional<Pod> sender = workers.find(context.owner(), senderKey);
    if (existing.isEmpty()
        && sender.isPresent()
        && (Pods.ended(sender.get()) || Meta.has(sender.get(), Annotations.PEER))) {
      // It spoke to a receiver that is gone.
      writes.delete(sender.get());
      throw new Halt(Waits.cleanup());
    }
    Pod writer =
        existing.orElseGet(
            () ->
                startWriter(
                    context,
                    from,
                    into,
                    writerKey,
                    sender.isEmpty() && together(context, from, into)));
    if (WorkerPod.readsClaim(writer)
        || (sender.isEmpty() && (Pods.ended(writer) || Meta.deleting(writer)))) {
      return List.of(writer);
    }
    if (sender.isEmpty() && workers.inspect(writer) instanceof WorkerState.Running) {
      // Its sender was removed, which it would notice only after a long silence.
      writes.delete(writer);
      throw new Halt(Waits.cleanup());
    }
    giveKey(context, writer);
    Pod sending = sender.orElseGet(() -> startSender(context, from, senderKey));
    giveKey(context, sending);
    // Both start at once, which saves a pod's start; the address follows through an annotation.
    Optional<String> address = Optional.ofNullable(writer.getStatus()).map(PodStatus::getPodIP);
    if (address.isPresent() && !Pods.ended(sending)) {
      writes.annotate(sending, Map.of(Annotations.PEER, address.get()));
    }
    return List.of(writer, sending);
  }

  /** Gives up on one pod when the source's node cannot take the target too. */
  Outcome splitIfStuck(
      PhaseContext context, PersistentVolumeClaim into, List<Pod> pods, Outcome outcome) {
    Pod writer = pods.getFirst();
    if (!(outcome instanceof Outcome.Waiting waiting)
        || !waiting.is(Reason.UNSCHEDULABLE)
        || !WorkerPod.readsClaim(writer)
        || Claims.bound(into)) {
      return outcome;
    }
    Duration left = Duration.between(Instant.now(), Meta.created(writer).plus(PATIENCE));
    if (left.isPositive()) {
      return new Outcome.Waiting(waiting.reason(), waiting.message(), left);
    }
    context.transfer().update(next -> next.choice(choice(context).inTwoPods()));
    context.transfer().save();
    writes.delete(writer);
    return Waits.cleanup();
  }

  private boolean together(
      PhaseContext context, PersistentVolumeClaim from, PersistentVolumeClaim into) {
    return Meta.namespace(from).equals(Meta.namespace(into))
        && !choice(context).twoPods()
        && !context.updatesEarlierCopy()
        && mounts
            .attachedNode(from)
            .map(node -> placement.canLiveOn(into, node))
            .orElseGet(() -> placement.canMeet(from, into));
  }

  private Pod startWriter(
      PhaseContext context,
      PersistentVolumeClaim from,
      PersistentVolumeClaim into,
      Key key,
      boolean together) {
    supervisor.requireUnused(into, key);
    boolean owners = context.options().preserveOwnership();
    Optional<String> node =
        placement
            .chosenNode(into)
            .or(() -> together ? mounts.attachedNode(from) : Optional.empty());
    WorkerPod pod =
        draft(context, key, together ? COPIER : RECEIVER)
            .onNode(node.orElse(null))
            .toleratingEveryTaint(context.servesMove() && (together || Claims.bound(into)));
    Target target = supervisor.target(context, into, pod);
    Job job =
        together
            ? new Job.Copy(pod.source(from), target, owners)
            : new Job.Receive(
                target, PORT, keyFile(context, pod), owners, context.updatesEarlierCopy());
    return supervisor.startInTurn(
        context, new WorkerPods.Launch(pod, job), placement.nodesOf(from, into));
  }

  private Pod startSender(PhaseContext context, PersistentVolumeClaim from, Key key) {
    WorkerPod pod =
        draft(context, key, SENDER)
            .onNode(mounts.attachedNode(from).orElse(null))
            .toleratingEveryTaint(context.servesMove());
    String peerFile = pod.annotationFile(Annotations.PEER, "peer") + "/peer";
    return workers.start(
        context.owner(),
        new WorkerPods.Launch(
            pod, new Job.Send(pod.source(from), peerFile, PORT, keyFile(context, pod))));
  }

  /** The key is derived, so a restarted controller makes the same one. */
  private void giveKey(PhaseContext context, Pod pod) {
    workers.giveSecret(
        pod,
        () ->
            Map.of(
                KEY_FILE,
                keys.signer()
                    .sign("copy", Meta.uid(context.target()), context.owner().revision())));
  }

  private static WorkerPod draft(PhaseContext context, Key key, String role) {
    return WorkerPods.draft(key, role, context.target(), context.request())
        .annotate(Map.of(Annotations.CLONING_POD, "yes"))
        .asRoot(context.options().preserveOwnership());
  }

  private static String keyFile(PhaseContext context, WorkerPod pod) {
    return pod.ownSecret(context.owner()) + "/" + KEY_FILE;
  }

  private static CloneChoice choice(PhaseContext context) {
    return Objects.requireNonNull(context.transfer().record().choice());
  }
}
