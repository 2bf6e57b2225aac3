package io.decant.config;

import io.decant.api.Meta;
import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Settings;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceStatus;
import io.fabric8.kubernetes.api.model.networking.v1.Ingress;
import io.fabric8.kubernetes.api.model.networking.v1.IngressBackend;
import io.fabric8.kubernetes.api.model.networking.v1.IngressRule;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Where clients outside the cluster reach the upload proxy. */
@ApplicationScoped
class UploadProxyAddress {
  private static final String SERVICE = "cdi-uploadproxy";

  private final CdiSettings cdiSettings;
  private final Watch<Ingress> ingresses;
  private final Watch<Service> service;

  @Inject
  UploadProxyAddress(
      KubernetesClient client, Watches watches, Settings settings, CdiSettings cdiSettings) {
    this.cdiSettings = cdiSettings;
    this.ingresses = watches.of(client.resources(Ingress.class).inNamespace(settings.namespace()));
    this.service =
        watches.of(
            client
                .services()
                .inNamespace(settings.namespace())
                .withField("metadata.name", SERVICE));
  }

  /** Observing makes the container create this bean, and so its watches, in time. */
  void register(@Observes Starting event) {}

  /** The administrator's override, else an Ingress's host, else the Service's load balancer. */
  Optional<String> url() {
    return Meta.text(cdiSettings.config().uploadProxyURLOverride())
        .or(
            () ->
                Stream.concat(ingressHosts(), balancers())
                    .findFirst()
                    .map(host -> "https://" + host));
  }

  private Stream<String> ingressHosts() {
    return ingresses.list().stream()
        .sorted(Comparator.comparing(Meta::name))
        .flatMap(
            ingress ->
                ingress.getSpec().getRules().stream()
                    .filter(rule -> backends(ingress, rule).anyMatch(UploadProxyAddress::isProxy)))
        .flatMap(rule -> Meta.text(rule.getHost()).stream())
        .filter(host -> !host.startsWith("*"));
  }

  private static Stream<IngressBackend> backends(Ingress ingress, IngressRule rule) {
    return rule.getHttp() == null
        ? Stream.ofNullable(ingress.getSpec().getDefaultBackend())
        : rule.getHttp().getPaths().stream().map(path -> path.getBackend());
  }

  private static boolean isProxy(IngressBackend backend) {
    return backend.getService() != null && SERVICE.equals(backend.getService().getName());
  }

  private Stream<String> balancers() {
    return service.list().stream()
        .flatMap(
            found ->
                Optional.ofNullable(found.getStatus()).map(ServiceStatus::getLoadBalancer).stream())
        .flatMap(balancer -> balancer.getIngress().stream())
        .flatMap(
            point -> Meta.text(point.getHostname()).or(() -> Meta.text(point.getIp())).stream())
        .map(host -> host.contains(":") ? "[" + host + "]" : host);
  }
}
