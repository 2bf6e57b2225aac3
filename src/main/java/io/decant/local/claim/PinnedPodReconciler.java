package io.decant.local.claim;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Map;

/**
 * Selects the node for a claim whose pod has {@code spec.nodeName}. Such a pod never meets the
 * scheduler, which is what selects one otherwise.
 */
@ApplicationScoped
public class PinnedPodReconciler implements Reconciler {
  private final Caches caches;
  private final WorkQueue queue;
  private final ClaimMounts mounts;
  private final Writes writes;

  @Inject
  PinnedPodReconciler(Caches caches, WorkQueue queue, ClaimMounts mounts, Writes writes) {
    this.caches = caches;
    this.queue = queue;
    this.mounts = mounts;
    this.writes = writes;
  }

  void podChanged(@Observes @Changed Pod pod) {
    Pods.claims(pod).stream()
        .flatMap(key -> caches.claims().get(key).stream())
        .forEach(this::claimChanged);
  }

  void claimChanged(@Observes @Changed PersistentVolumeClaim claim) {
    if (hasNoNode(claim)) {
      queue.add(this, Meta.key(claim));
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    caches
        .claims()
        .get(key)
        .filter(claim -> hasNoNode(claim) && isOursAndWaits(claim))
        .ifPresent(
            claim ->
                mounts
                    .users(claim)
                    .flatMap(pod -> caches.nodes().get(pod.getSpec().getNodeName()).stream())
                    .findFirst()
                    .ifPresent(
                        node ->
                            writes.annotate(
                                claim, Map.of(Annotations.SELECTED_NODE, Meta.name(node)))));
    return Outcome.done();
  }

  private boolean isOursAndWaits(PersistentVolumeClaim claim) {
    return caches
        .classOf(claim)
        .filter(found -> Claims.isLocal(found.getProvisioner()) && Claims.waitsForConsumer(found))
        .isPresent();
  }

  private static boolean hasNoNode(PersistentVolumeClaim claim) {
    return Claims.volumeName(claim).isEmpty()
        && Claims.selectedNode(claim).isEmpty()
        && !Meta.deleting(claim);
  }
}
