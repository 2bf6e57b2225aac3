package io.decant.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Json;
import io.decant.cluster.Dispatch;
import io.decant.datavolume.ProfileDefaults;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponseBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReviewBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The mutating webhook for claims labelled {@code cdi.kubevirt.io/applyStorageProfile}. */
@Path("profile")
@ApplicationScoped
public class ProfileResource {
  private static final int LARGEST_REVIEW = 4 << 20;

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
    JsonNode request =
        Json.SERIALIZATION
            .unmarshal(new String(body.readNBytes(LARGEST_REVIEW), UTF_8), JsonNode.class)
            .path("request");
    var response =
        new AdmissionResponseBuilder().withUid(request.path("uid").asString()).withAllowed(true);
    try {
      if (dispatch.standDown().isEmpty()) {
        var claim =
            Json.SERIALIZATION.convertValue(request.path("object"), PersistentVolumeClaim.class);
        var patch =
            defaults.of(claim).entrySet().stream()
                .map(
                    field ->
                        Map.of(
                            "op",
                            "add",
                            "path",
                            "/spec/" + field.getKey(),
                            "value",
                            field.getValue()))
                .toList();
        response
            .withPatchType("JSONPatch")
            .withPatch(
                Base64.getEncoder()
                    .encodeToString(Json.SERIALIZATION.asJson(patch).getBytes(UTF_8)));
      }
    } catch (Halt refusal) {
      response
          .withAllowed(false)
          .withStatus(new StatusBuilder().withCode(400).withMessage(refusal.getMessage()).build());
    }
    return Json.SERIALIZATION.asJson(
        new AdmissionReviewBuilder().withResponse(response.build()).build());
  }
}
