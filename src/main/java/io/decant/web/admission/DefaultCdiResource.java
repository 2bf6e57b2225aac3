package io.decant.web.admission;

import io.decant.config.DefaultCdi;
import io.decant.security.pki.CaBundleInjector;
import io.decant.security.pki.KeyRingStore;
import io.decant.web.Problem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The webhook that deletes Decant's own CDI object when another of its name is created. */
@Path("cdi/{secret}")
@ApplicationScoped
public class DefaultCdiResource {
  private final DefaultCdi defaultCdi;
  private final KeyRingStore keys;

  @Inject
  public DefaultCdiResource(DefaultCdi defaultCdi, KeyRingStore keys) {
    this.defaultCdi = defaultCdi;
    this.keys = keys;
  }

  @POST
  @Produces(MediaType.APPLICATION_JSON)
  public String giveWay(
      @PathParam("secret") String secret,
      InputStream body,
      @HeaderParam(HttpHeaders.CONTENT_LENGTH) @Nullable Long length)
      throws InterruptedException {
    if (!CaBundleInjector.isSecret(secret, keys.signer())) {
      throw Problem.of(Response.Status.FORBIDDEN, "Only the API server calls this webhook.");
    }
    return WebhookCall.answer(body, length, _ -> defaultCdi.giveWay());
  }
}
