package io.decant.web;

import io.decant.kube.cache.Watches;
import io.decant.kube.manager.Lifecycle;
import io.decant.security.pki.ServingCertificate;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.eclipse.microprofile.health.Startup;

/** The three probes, under {@code /health/started}, {@code /ready} and {@code /live}. */
@ApplicationScoped
public class Probes {
  private final Lifecycle lifecycle;
  private final Watches watches;
  private final ServingCertificate certificate;

  @Inject
  Probes(Lifecycle lifecycle, Watches watches, ServingCertificate certificate) {
    this.certificate = certificate;
    this.lifecycle = lifecycle;
    this.watches = watches;
  }

  @Produces
  @Startup
  HealthCheck started() {
    return () -> HealthCheckResponse.named("started").status(lifecycle.started()).build();
  }

  @Produces
  @Readiness
  HealthCheck cachesSynced() {
    return () -> noneOf("caches-synced", lifecycle.started() ? watches.unsynced() : List.of("all"));
  }

  @Produces
  @Readiness
  HealthCheck certificateServed() {
    return () ->
        HealthCheckResponse.named("certificate-served").status(certificate.ready()).build();
  }

  @Produces
  @Liveness
  HealthCheck watchesAlive() {
    return () -> noneOf("watches-alive", watches.dead());
  }

  private static HealthCheckResponse noneOf(String name, List<String> faulty) {
    HealthCheckResponseBuilder response = HealthCheckResponse.named(name).status(faulty.isEmpty());
    return (faulty.isEmpty() ? response : response.withData("except", String.join(", ", faulty)))
        .build();
  }
}
