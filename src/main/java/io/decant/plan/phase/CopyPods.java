package io.decant.plan.phase;

import io.decant.access.Identity;
import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.cluster.Digests;
import io.decant.cluster.Mounts;
import io.decant.cluster.Pods;
import io.decant.cluster.WorkerPod;
import io.decant.cluster.Writes;
import io.decant.plan.Placement;
import io.decant.plan.Turns;
import io.decant.plan.Waits;
import io.decant.plan.Work;
import io.decant.protocol.Job;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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

  private final Workers workers;
  private final Filling filling;
  private final Turns turns;
  private final Placement placement;
  private final Mounts mounts;
  private final Identity identity;
  private final Writes writes;

  @Inject
  CopyPods(
      Workers workers,
      Filling filling,
      Placement placement,
      Mounts mounts,
      Identity identity,
      Writes writes,
      Turns turns) {
    this.workers = workers;
    this.filling = filling;
    this.turns = turns;
    this.placement = placement;
    this.mounts = mounts;
    this.identity = identity;
    this.writes = writes;
  }

  /** The pod that writes, then the one that sends, if there is one. */
  List<Pod> ensure(
      Work work,
      PersistentVolumeClaim from,
      PersistentVolumeClaim into,
      Key writerKey,
      Optional<Pod> existing) {
    Key senderKey = work.temporary("clone-source-pod-");
    Optional<Pod> sender = workers.find(work.owner(), senderKey);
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
                    work, from, into, writerKey, sender.isEmpty() && together(work, from, into)));
    if (copies(writer) || (sender.isEmpty() && (Pods.ended(writer) || Meta.deleting(writer)))) {
      return List.of(writer);
    }
    if (sender.isEmpty() && workers.inspect(writer) instanceof Run.Running) {
      // Its sender was removed, which it would notice only after a long silence.
      writes.delete(writer);
      throw new Halt(Waits.cleanup());
    }
    giveKey(work, writer);
    Pod sending = sender.orElseGet(() -> startSender(work, from, senderKey));
    giveKey(work, sending);
    // Both start at once, which saves a pod's start; the address follows through an annotation.
    Optional<String> address = Optional.ofNullable(writer.getStatus()).map(PodStatus::getPodIP);
    if (address.isPresent() && !Pods.ended(sending)) {
      writes.annotate(sending, Map.of(Annotations.PEER, address.get()));
    }
    return List.of(writer, sending);
  }

  /** Gives up on one pod when the source's node cannot take the target too. */
  Outcome splitIfStuck(Work work, PersistentVolumeClaim into, List<Pod> pods, Outcome outcome) {
    Pod writer = pods.getFirst();
    if (!(outcome instanceof Outcome.Waiting waiting)
        || !waiting.reason().equals(Diagnosis.UNSCHEDULABLE)
        || !copies(writer)
        || Claims.bound(into)) {
      return outcome;
    }
    Duration left = Duration.between(Instant.now(), Meta.created(writer).plus(PATIENCE));
    if (left.isPositive()) {
      return new Outcome.Waiting(waiting.reason(), waiting.message(), left);
    }
    work.transfer().note(Annotations.SPLIT_COPY, true);
    work.transfer().save();
    writes.delete(writer);
    return Waits.cleanup();
  }

  private boolean together(Work work, PersistentVolumeClaim from, PersistentVolumeClaim into) {
    return Meta.namespace(from).equals(Meta.namespace(into))
        && !Meta.flag(work.target(), Annotations.SPLIT_COPY)
        && mounts
            .attachedNode(from)
            .map(node -> placement.canLiveOn(into, node))
            .orElseGet(() -> placement.canMeet(from, into));
  }

  private Pod startWriter(
      Work work,
      PersistentVolumeClaim from,
      PersistentVolumeClaim into,
      Key key,
      boolean together) {
    filling.requireUnused(into, key);
    boolean owners = preservesOwners(work);
    Optional<String> node =
        placement
            .chosenNode(into)
            .or(() -> together ? mounts.attachedNode(from) : Optional.empty());
    WorkerPod pod = draft(work, key, together ? COPIER : RECEIVER).onNode(node.orElse(null));
    // Unfinished work can be resumed only for the very same source and request.
    var target =
        filling.target(
            work,
            into,
            pod,
            Digests.of(work.owner().uid(), Meta.uid(from), work.owner().revision()));
    Job job =
        together
            ? new Job.Copy(pod.source(from), target, owners)
            : new Job.Receive(target, PORT, keyFile(pod), owners);
    turns.take(work, pod, placement.nodesOf(from, into));
    return filling.start(work, new Workers.Launch(pod, job));
  }

  private Pod startSender(Work work, PersistentVolumeClaim from, Key key) {
    WorkerPod pod = draft(work, key, SENDER).onNode(mounts.attachedNode(from).orElse(null));
    String peerFile = pod.annotationFile(Annotations.PEER, "peer") + "/peer";
    return workers.start(
        work.owner(),
        new Workers.Launch(pod, new Job.Send(pod.source(from), peerFile, PORT, keyFile(pod))));
  }

  /** The key is derived, so a restarted controller makes the same one. */
  private void giveKey(Work work, Pod pod) {
    workers.giveSecret(
        work.owner(),
        pod,
        () ->
            Map.of(
                KEY_FILE,
                identity.signer().sign("copy", Meta.uid(work.target()), work.owner().revision())));
  }

  private static WorkerPod draft(Work work, Key key, String role) {
    return Workers.draft(key, role, work.target(), work.request())
        .annotate(Map.of(Annotations.CLONING_POD, "yes"))
        .asRoot(preservesOwners(work));
  }

  private static String keyFile(WorkerPod pod) {
    return pod.secret(pod.key().name()) + "/" + KEY_FILE;
  }

  private static boolean preservesOwners(Work work) {
    return Meta.flag(work.target(), Annotations.PRESERVE_OWNERSHIP);
  }

  private static boolean copies(Pod writer) {
    return Meta.label(writer, Labels.COMPONENT).equals(Optional.of(COPIER));
  }
}
