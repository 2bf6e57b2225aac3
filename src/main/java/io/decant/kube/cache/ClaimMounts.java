package io.decant.kube.cache;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the live pods that use a claim. */
@ApplicationScoped
public class ClaimMounts {
  private final Function<String, List<Pod>> byClaim;

  @Inject
  ClaimMounts(Caches caches) {
    byClaim = caches.pods().index(pod -> Pods.claims(pod).stream().map(Key::toString).toList());
  }

  /** In order of name, so that a message which names the first does not flicker. */
  public Stream<Pod> users(PersistentVolumeClaim claim) {
    return users(Meta.key(claim));
  }

  public Stream<Pod> users(Key claim) {
    return byClaim.apply(claim.toString()).stream()
        .filter(pod -> !Pods.ended(pod))
        .sorted(Comparator.comparing(Meta::name));
  }

  public Optional<String> writer(Key claim) {
    return users(claim).filter(pod -> Pods.canWrite(pod, claim.name())).map(Meta::name).findFirst();
  }

  /** The node that a claim is tied to for now, since it attaches to one node at a time. */
  public Optional<String> attachedNode(PersistentVolumeClaim claim) {
    return claim.getSpec().getAccessModes().stream().anyMatch(mode -> mode.endsWith("Many"))
        ? Optional.empty()
        : users(claim).flatMap(pod -> Meta.text(pod.getSpec().getNodeName()).stream()).findFirst();
  }
}
