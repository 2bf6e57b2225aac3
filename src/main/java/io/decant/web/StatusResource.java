package io.decant.web;

import io.decant.cluster.Caches;
import io.decant.cluster.Dispatch;
import io.decant.cluster.View;
import io.decant.plan.Requests;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists transfers, for the namespaces whose claims the caller may list. */
@Path("status")
@ApplicationScoped
public class StatusResource {
  /** {@code notice} says why Decant does nothing, if that is so. */
  public record Listing(@Nullable String notice, List<TransferStatus> transfers) {}

  private final Callers callers;
  private final Caches caches;
  private final Requests requests;
  private final Dispatch dispatch;

  @Inject
  public StatusResource(Callers callers, Caches caches, Requests requests, Dispatch dispatch) {
    this.callers = callers;
    this.caches = caches;
    this.requests = requests;
    this.dispatch = dispatch;
  }

  @GET
  @Produces(MediaType.APPLICATION_JSON)
  public Listing list(@HeaderParam(HttpHeaders.AUTHORIZATION) @Nullable String authorization) {
    Predicate<String> visible = callers.visibleNamespaces(authorization);
    return new Listing(
        dispatch.standDown().orElse(null),
        caches.claims().list().stream()
            .flatMap(
                claim ->
                    requests
                        .ask(claim, View.UNTRACKED)
                        .map(ask -> TransferStatus.of(claim, ask))
                        .stream())
            .filter(transfer -> visible.test(transfer.namespace()))
            .sorted(
                Comparator.comparing(TransferStatus::namespace).thenComparing(TransferStatus::name))
            .toList());
  }
}
