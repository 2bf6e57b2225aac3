package io.decant.web;

import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.ws.rs.NotAuthorizedException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Gives every error of the API the form of a {@link Problem}. */
@Provider
public class Problems implements ExceptionMapper<RuntimeException> {
  private static final Logger LOG = Logger.getLogger(Problems.class.getName());

  @Override
  public Response toResponse(RuntimeException fault) {
    if (fault instanceof WebApplicationException refusal) {
      Response response = refusal.getResponse();
      if (response.hasEntity()) {
        return response;
      }
      return Problem.fill(
          Response.fromResponse(response),
          response.getStatusInfo(),
          refusal instanceof NotAuthorizedException
              ? "A Kubernetes bearer token is required."
              : "/openapi.yaml lists the routes, methods and media types.");
    }
    LOG.log(Level.WARNING, "A request was not answered", fault);
    return fault instanceof KubernetesClientException
        ? Problem.of(
                Response.Status.SERVICE_UNAVAILABLE,
                "The Kubernetes API did not say who you are or what you may see. Try again.")
            .getResponse()
        : Problem.of(Response.Status.INTERNAL_SERVER_ERROR, "The controller's log has the cause.")
            .getResponse();
  }
}
