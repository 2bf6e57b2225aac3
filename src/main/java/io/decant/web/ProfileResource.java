package io.decant.web;

import io.decant.api.Json;
import io.decant.cluster.Dispatch;
import io.decant.datavolume.ProfileDefaults;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;

/** The mutating webhook for claims labelled {@code cdi.kubevirt.io/applyStorageProfile}. */
@Path("profile")
@ApplicationScoped
public class ProfileResource {
  private final ProfileDefaults defaults;
  private final Dispatch dispatch;

  @Inject
  public ProfileResource(ProfileDefaults defaults, Dispatch dispatch) {
    this.defaults = defaults;
    this.dispatch = dispatch;
  }

  @POST
  @Produces(MediaType.APPLICATION_JSON)
  public String complete(InputStream body) throws IOException {
    var review = new Review(body);
    if (dispatch.standDown().isEmpty()) {
      try {
        review.set(
            defaults.of(
                Json.SERIALIZATION.convertValue(
                    review.request().path("object"), PersistentVolumeClaim.class)));
      } catch (Halt refusal) {
        review.refuse(400, refusal);
      }
    }
    return review.answer();
  }
}
