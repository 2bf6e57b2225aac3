package io.decant.provision;

import io.decant.cluster.Caches;
import io.decant.cluster.Pods;
import io.decant.cluster.Starting;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.function.Function;

/** Finds the pods that use a claim. */
@ApplicationScoped
public class Consumers {
  private final Function<String, List<Pod>> byClaim;

  @Inject
  Consumers(Caches caches) {
    byClaim = caches.pods().index(pod -> Pods.claims(pod).stream().map(Key::toString).toList());
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  List<Pod> of(Key claim) {
    return byClaim.apply(claim.toString()).stream().filter(pod -> !Pods.ended(pod)).toList();
  }
}
