package io.decant.security.pki;

import io.decant.api.Key;
import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Map;

/** Follows what the API server publishes about its proxy. */
@ApplicationScoped
public class FrontProxyWatch {
  private static final Key PUBLISHED = new Key("kube-system", "extension-apiserver-authentication");

  private final Watch<ConfigMap> published;

  @Inject
  FrontProxyWatch(KubernetesClient client, Watches watches) {
    published =
        watches.of(
            client
                .configMaps()
                .inNamespace(PUBLISHED.namespace())
                .withField("metadata.name", PUBLISHED.name()));
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  public FrontProxy current() {
    return new FrontProxy(published.get(PUBLISHED).map(ConfigMap::getData).orElse(Map.of()));
  }

  boolean synced() {
    return published.synced();
  }
}
