package io.decant.local;

import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.protocol.CsiDriver;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;

/** Tells on which nodes the kubelet has found Decant's CSI driver, and so can mount its volumes. */
@ApplicationScoped
public class DriverRegistrations {
  private final Watch<CSINode> nodes;

  @Inject
  DriverRegistrations(KubernetesClient client, Watches watches) {
    nodes = watches.of(client.storage().v1().csiNodes());
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  public boolean includes(String node) {
    return nodes.get(node).stream()
        .flatMap(found -> found.getSpec().getDrivers().stream())
        .anyMatch(driver -> driver.getName().equals(CsiDriver.NAME));
  }
}
