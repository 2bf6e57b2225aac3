package io.decant.kube.manager;

import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBinding;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Optional;

/**
 * Notices KubeVirt's own importer, which would fill the same claims. A pod counts only if it runs
 * as the account of the importer's ClusterRoleBinding, which no tenant can write.
 */
@ApplicationScoped
public class UpstreamDetector {
  private static final String BINDING = "cdi-sa";

  private final Caches caches;
  private final Watch<ClusterRoleBinding> bindings;

  @Inject
  UpstreamDetector(KubernetesClient client, Watches watches, Caches caches) {
    this.caches = caches;
    this.bindings =
        watches.of(client.rbac().clusterRoleBindings().withField("metadata.name", BINDING));
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  /** The importer's controller pod, if one is running. */
  public Optional<Pod> rival() {
    return bindings.get(BINDING).stream()
        .flatMap(binding -> binding.getSubjects().stream())
        .filter(subject -> subject.getKind().equals("ServiceAccount"))
        .flatMap(
            account ->
                caches.pods().list(account.getNamespace()).stream()
                    .filter(pod -> account.getName().equals(pod.getSpec().getServiceAccountName())))
        .filter(pod -> !Pods.ended(pod))
        .findFirst();
  }
}
