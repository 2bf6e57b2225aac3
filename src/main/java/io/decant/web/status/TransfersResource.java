package io.decant.web.status;

import io.decant.api.Key;
import io.decant.kube.manager.ControllerManager;
import io.decant.transfer.status.TransferLister;
import io.decant.web.Problem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Transfers in full, for the namespaces whose claims the caller may list. */
@Path("transfers")
@Produces(MediaType.APPLICATION_JSON)
@ApplicationScoped
public class TransfersResource {
  private final Callers callers;
  private final TransferLister transfers;
  private final ControllerManager manager;

  @Inject
  public TransfersResource(Callers callers, TransferLister transfers, ControllerManager manager) {
    this.callers = callers;
    this.transfers = transfers;
    this.manager = manager;
  }

  @GET
  public TransferPage list(
      @HeaderParam(HttpHeaders.AUTHORIZATION) @Nullable String authorization,
      @Context UriInfo uri) {
    Predicate<String> visible = callers.visibleNamespaces(authorization);
    Query query = new Query(uri.getQueryParameters(), TransferPage.PARAMETERS);
    Optional<String> namespace = query.objectName("namespace");
    namespace.ifPresent(asked -> Callers.require(visible, asked));
    return TransferPage.of(
        namespace
            .map(transfers::in)
            .orElseGet(transfers::all)
            .filter(item -> visible.test(item.key().namespace())),
        query,
        manager.standDown().orElse(null),
        Instant.now());
  }

  @GET
  @Path("{namespace}/{name}")
  public TransferDetail one(
      @HeaderParam(HttpHeaders.AUTHORIZATION) @Nullable String authorization,
      @PathParam("namespace") String namespace,
      @PathParam("name") String name) {
    Callers.require(callers.visibleNamespaces(authorization), namespace);
    Key key = new Key(namespace, name);
    return transfers
        .of(key)
        .map(item -> TransferDetail.of(item, Instant.now()))
        .orElseThrow(
            () -> Problem.of(Response.Status.NOT_FOUND, "No claim " + key + " asks to be filled."));
  }
}
