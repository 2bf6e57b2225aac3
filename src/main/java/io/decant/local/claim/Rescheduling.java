package io.decant.local.claim;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Moves a claim off a node that the scheduler chose badly. The scheduler cannot see a clone's
 * source or the pools of most classes, so left to itself it would choose the same node again. A
 * node that a person or Decant's planner selected is never changed.
 */
@ApplicationScoped
public class Rescheduling {
  private static final String OWNERSHIP_HINT =
      " They run as root to keep the files' owners, which needs the baseline Pod Security profile,"
          + " unless you set "
          + Annotations.PRESERVE_OWNERSHIP
          + " to false.";

  private final ClaimMounts mounts;
  private final LiveReader live;
  private final Writes writes;
  private final EventRecorder events;

  @Inject
  Rescheduling(ClaimMounts mounts, LiveReader live, Writes writes, EventRecorder events) {
    this.mounts = mounts;
    this.live = live;
    this.writes = writes;
    this.events = events;
  }

  /** Does nothing unless the claim's pod might run on one of the better nodes. */
  void suggest(PersistentVolumeClaim cached, List<Node> better, String cause) {
    move(cached, better, cause, true);
  }

  /**
   * For a clone that is asked for where its source is not: moves it to the source's node if its pod
   * can follow, and otherwise leaves it to the pipeline.
   *
   * @param home the source's node, if that can take the clone
   */
  Halt moveOrCopy(PersistentVolumeClaim claim, String sourceNode, List<Node> home) {
    String cause = "The source is on node " + sourceNode + ".";
    if (Meta.label(claim, Labels.OWNED_BY).isPresent()) {
      // The pipeline's own temporary, which it would not fill.
      return Reason.CLONE_NODE_CONFLICT.halt(cause + " This claim may not be made there.");
    }
    if (!move(claim, home, cause, false)) {
      Map<String, String> marks =
          new HashMap<>(Map.of(Annotations.COPIED_ACROSS_NODES, Meta.uid(claim)));
      if (!Claims.block(claim) && !Meta.has(claim, Annotations.PRESERVE_OWNERSHIP)) {
        // A clone must have the same owners on whichever node it is made.
        marks.put(Annotations.PRESERVE_OWNERSHIP, "true");
      }
      writes.annotate(claim, marks);
      events.normal(
          claim,
          "CopyingAcrossNodes",
          cause + " Pods will copy it." + (Claims.block(claim) ? "" : OWNERSHIP_HINT));
    }
    return Reason.NODE_IS_WORKING.halt(cause);
  }

  /**
   * Whether the claim's node was changed or, if {@code mayUnselect}, given back to the scheduler.
   */
  private boolean move(
      PersistentVolumeClaim cached, List<Node> better, String cause, boolean mayUnselect) {
    Optional<String> selected = Claims.selectedNode(cached);
    List<Pod> waiting = mounts.users(cached).toList();
    if (selected.isEmpty() || better.isEmpty() || waiting.isEmpty()) {
      return false;
    }
    // The caches keep neither a pod's constraints nor who wrote a field.
    Optional<PodSpec> pod = live.get(Pod.class, Meta.key(waiting.getFirst())).map(Pod::getSpec);
    Optional<PersistentVolumeClaim> claim =
        live.get(PersistentVolumeClaim.class, Meta.key(cached))
            .filter(now -> Meta.uid(now).equals(Meta.uid(cached)))
            .filter(now -> Claims.selectedNode(now).equals(selected) && chosenByScheduler(now));
    if (pod.isEmpty() || claim.isEmpty()) {
      return false;
    }
    Optional<String> other =
        better.stream()
            .filter(
                node ->
                    Meta.labels(node)
                        .entrySet()
                        .containsAll(pod.get().getNodeSelector().entrySet()))
            .map(Meta::name)
            .filter(name -> !name.equals(selected.get()))
            .findFirst();
    // With constraints that only the scheduler can judge, it has to choose again itself.
    String next = hasOtherConstraints(pod.get()) ? null : other.orElse(null);
    if (other.isEmpty() || (next == null && !mayUnselect)) {
      return false;
    }
    writes.patch(
        claim.get(), new Patch().set(next, "metadata", "annotations", Annotations.SELECTED_NODE));
    events.normal(
        cached,
        "Rescheduled",
        cause + (next == null ? " The scheduler will choose again." : " Using node " + next + "."));
    return true;
  }

  private static boolean chosenByScheduler(PersistentVolumeClaim claim) {
    return claim.getMetadata().getManagedFields().stream()
        .filter(entry -> String.valueOf(entry.getManager()).contains("scheduler"))
        .anyMatch(entry -> String.valueOf(entry.getFieldsV1()).contains(Annotations.SELECTED_NODE));
  }

  private static boolean hasOtherConstraints(PodSpec pod) {
    return pod.getAffinity() != null
        || !pod.getTopologySpreadConstraints().isEmpty()
        || !pod.getResourceClaims().isEmpty()
        || pod.getVolumes().stream()
                .filter(
                    volume ->
                        volume.getPersistentVolumeClaim() != null || volume.getEphemeral() != null)
                .count()
            > 1;
  }
}
