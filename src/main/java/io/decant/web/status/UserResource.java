package io.decant.web.status;

import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import org.jspecify.annotations.Nullable;

/** Says whom the caller's token stands for. */
@Path("user")
@ApplicationScoped
public class UserResource {
  /** {@code allNamespaces} is whether they may list claims everywhere. */
  public record User(String name, boolean allNamespaces) {}

  private final Callers callers;

  @Inject
  public UserResource(Callers callers) {
    this.callers = callers;
  }

  @GET
  @Produces(MediaType.APPLICATION_JSON)
  public User get(@HeaderParam(HttpHeaders.AUTHORIZATION) @Nullable String authorization) {
    UserInfo user = callers.identify(authorization);
    return new User(user.getUsername(), callers.mayListClaims(user, ""));
  }
}
