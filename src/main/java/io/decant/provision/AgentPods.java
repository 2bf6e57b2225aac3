package io.decant.provision;

import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Settings;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The pods of the node agent. */
@ApplicationScoped
public class AgentPods {
  private static final String NAME_LABEL = "app.kubernetes.io/name";
  private static final String AGENT = "decant-agent";

  private final String namespace;
  private final Watch<Pod> pods;
  private final Function<String, List<Pod>> byNode;

  @Inject
  AgentPods(KubernetesClient client, Watches watches, Settings settings) {
    namespace = settings.namespace();
    pods = watches.of(client.pods().inNamespace(namespace).withLabel(NAME_LABEL, AGENT));
    byNode = pods.index(pod -> Meta.text(pod.getSpec().getNodeName()).stream().toList());
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  public List<Pod> all() {
    return pods.list();
  }

  public Optional<Pod> runningOn(String node) {
    return byNode.apply(node).stream()
        .filter(pod -> Pods.phase(pod).equals(Pods.RUNNING) && !Meta.deleting(pod))
        .findFirst();
  }

  public boolean includes(Pod pod) {
    return Meta.namespace(pod).equals(namespace)
        && Meta.label(pod, NAME_LABEL).filter(AGENT::equals).isPresent();
  }
}
