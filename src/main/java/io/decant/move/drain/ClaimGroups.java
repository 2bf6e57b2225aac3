package io.decant.move.drain;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.local.claim.GroupPlacement;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Divides claims into those that must share a node: by the pods that use them, and their group. */
@ApplicationScoped
class ClaimGroups {
  private final Caches caches;
  private final ClaimMounts mounts;
  private final GroupPlacement placement;

  @Inject
  ClaimGroups(Caches caches, ClaimMounts mounts, GroupPlacement placement) {
    this.caches = caches;
    this.mounts = mounts;
    this.placement = placement;
  }

  /** The claim and all that are tied to it, wherever they are, in order of name. */
  List<PersistentVolumeClaim> around(PersistentVolumeClaim first) {
    Map<String, PersistentVolumeClaim> group = new TreeMap<>();
    Deque<PersistentVolumeClaim> open = new ArrayDeque<>(List.of(first));
    while (!open.isEmpty()) {
      PersistentVolumeClaim claim = open.pop();
      if (!Temporaries.looksTemporary(claim)
          && group.putIfAbsent(Meta.name(claim), claim) == null) {
        podsOf(claim)
            .flatMap(pod -> Pods.claims(pod).stream())
            .flatMap(key -> caches.claims().get(key).stream())
            .forEach(open::add);
        open.addAll(placement.namedGroupOf(claim));
      }
    }
    return List.copyOf(group.values());
  }

  /** Decant's own workers tie nothing together. */
  Stream<Pod> podsOf(PersistentVolumeClaim claim) {
    return mounts.users(claim).filter(pod -> !Meta.has(pod, Annotations.SEAL));
  }
}
