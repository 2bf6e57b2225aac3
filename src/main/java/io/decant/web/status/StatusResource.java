package io.decant.web.status;

import io.decant.kube.manager.ControllerManager;
import io.decant.transfer.status.TransferLister;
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

/** Lists the transfers that have a claim, for the namespaces whose claims the caller may list. */
@Path("status")
@ApplicationScoped
public class StatusResource {
  /** {@code notice} says why Decant does nothing, if that is so. */
  public record Listing(@Nullable String notice, List<TransferStatus> transfers) {}

  private final Callers callers;
  private final TransferLister transfers;
  private final ControllerManager manager;

  @Inject
  public StatusResource(Callers callers, TransferLister transfers, ControllerManager manager) {
    this.callers = callers;
    this.transfers = transfers;
    this.manager = manager;
  }

  @GET
  @Produces(MediaType.APPLICATION_JSON)
  public Listing list(@HeaderParam(HttpHeaders.AUTHORIZATION) @Nullable String authorization) {
    Predicate<String> visible = callers.visibleNamespaces(authorization);
    return new Listing(
        manager.standDown().orElse(null),
        transfers
            .withClaims()
            .map(TransferStatus::of)
            .filter(transfer -> visible.test(transfer.namespace()))
            .sorted(
                Comparator.comparing(TransferStatus::namespace).thenComparing(TransferStatus::name))
            .toList());
  }
}
