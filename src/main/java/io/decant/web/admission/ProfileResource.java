package io.decant.web.admission;

import io.decant.api.Serialization;
import io.decant.datavolume.ProfileDefaults;
import io.decant.kube.manager.ControllerManager;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The mutating webhook for claims labelled {@code cdi.kubevirt.io/applyStorageProfile}. */
@Path("profile")
@ApplicationScoped
public class ProfileResource {
  private final ProfileDefaults defaults;
  private final ControllerManager manager;

  @Inject
  public ProfileResource(ProfileDefaults defaults, ControllerManager manager) {
    this.defaults = defaults;
    this.manager = manager;
  }

  @POST
  @Produces(MediaType.APPLICATION_JSON)
  public String complete(
      InputStream body, @HeaderParam(HttpHeaders.CONTENT_LENGTH) @Nullable Long length)
      throws InterruptedException {
    return WebhookCall.answer(body, length, this::complete);
  }

  private void complete(WebhookCall review) {
    if (manager.standDown().isEmpty()) {
      try {
        var claim =
            Serialization.SERIALIZATION.convertValue(
                review.request().path("object"), PersistentVolumeClaim.class);
        claim.getMetadata().setNamespace(review.request().path("namespace").asString(""));
        review.set(defaults.of(claim));
      } catch (Halt refusal) {
        review.refuse(400, refusal);
      } catch (IllegalArgumentException absurd) {
        review.refuse(400, Reason.INVALID_REQUEST.halt("The claim's size is out of range."));
      }
    }
  }
}
