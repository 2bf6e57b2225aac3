package io.decant.local.claim;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/**
 * Moves a claim off a node that the scheduler chose badly. The scheduler cannot see pools or a
 * clone's source, so left to itself it would choose the same node again. A node that a person or
 * Decant's planner selected is never changed.
 */
@ApplicationScoped
public class Rescheduling {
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
    Optional<String> selected = Claims.selectedNode(cached);
    List<Pod> waiting = mounts.users(cached).toList();
    if (selected.isEmpty() || better.isEmpty() || waiting.isEmpty()) {
      return;
    }
    // The caches keep neither a pod's constraints nor who wrote a field.
    Optional<PodSpec> pod = live.get(Pod.class, Meta.key(waiting.getFirst())).map(Pod::getSpec);
    Optional<PersistentVolumeClaim> claim =
        live.get(PersistentVolumeClaim.class, Meta.key(cached))
            .filter(now -> Meta.uid(now).equals(Meta.uid(cached)))
            .filter(now -> Claims.selectedNode(now).equals(selected) && chosenByScheduler(now));
    if (pod.isEmpty() || claim.isEmpty()) {
      return;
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
    if (other.isPresent()) {
      // With constraints that only the scheduler can judge, it has to choose again itself.
      String next = hasOtherConstraints(pod.get()) ? null : other.get();
      writes.patch(
          claim.get(), new Patch().set(next, "metadata", "annotations", Annotations.SELECTED_NODE));
      events.normal(
          cached,
          "Rescheduled",
          cause
              + (next == null ? " The scheduler will choose again." : " Using node " + next + "."));
    }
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
