package io.decant.web;

import io.decant.access.Admission;
import io.decant.access.Gate;
import io.decant.api.Annotations;
import io.decant.api.Json;
import io.decant.cluster.Dispatch;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The mutating webhook, which refuses a request or marks it with its grant. */
@Path("admission")
@ApplicationScoped
public class AdmissionResource {
  private static final Logger LOG = Logger.getLogger(AdmissionResource.class.getName());
  private static final KubernetesSerialization JSON = Json.SERIALIZATION;

  private final Admission admission;
  private final Dispatch dispatch;
  private final Map<String, Gate> gates;

  @Inject
  public AdmissionResource(Admission admission, Dispatch dispatch, Instance<Gate> gates) {
    this.admission = admission;
    this.dispatch = dispatch;
    this.gates =
        gates.stream()
            .collect(Collectors.toMap(gate -> HasMetadata.getKind(gate.kind()), gate -> gate));
  }

  @POST
  @Produces(MediaType.APPLICATION_JSON)
  public String review(InputStream body) throws IOException {
    var review = new Review(body);
    Gate gate = gates.get(review.request().path("kind").path("kind").asString());
    if (gate != null && dispatch.standDown().isEmpty()) {
      try {
        decide(gate, review);
      } catch (Halt refusal) {
        review.refuse(403, refusal);
      }
    }
    UnknownFields.of(review.request().path("object"))
        .forEach(field -> review.warn("Decant keeps " + field + " but does not act on it"));
    return review.answer();
  }

  private void decide(Gate gate, Review review) {
    JsonNode request = review.request();
    JsonNode written = request.path("object");
    Optional<String> grant = Optional.empty();
    try {
      HasMetadata object = JSON.convertValue(written, gate.kind());
      object.getMetadata().setNamespace(request.path("namespace").asString());
      JsonNode old = request.path("oldObject");
      UserInfo writer = JSON.convertValue(request.path("userInfo"), UserInfo.class);
      grant =
          admission.admit(
              gate, writer, object, old.isObject() ? JSON.convertValue(old, gate.kind()) : null);

    } catch (JacksonException | IllegalArgumentException | NullPointerException malformed) {
      // The schema is checked after this webhook, and names the wrong or missing field.
      LOG.log(Level.FINE, "A malformed request gets no grant", malformed);
    }
    JsonNode present = written.path("metadata").path("annotations");
    if (!grant.equals(present.path(Annotations.GRANT).stringValueOpt())) {
      ObjectNode annotations =
          present.isObject() ? (ObjectNode) present : JsonNodeFactory.instance.objectNode();
      annotations.remove(Annotations.GRANT);
      grant.ifPresent(signed -> annotations.put(Annotations.GRANT, signed));
      review.set(Map.of("/metadata/annotations", annotations));
    }
  }
}
