package io.decant.web.admission;

import io.decant.api.Annotations;
import io.decant.api.Serialization;
import io.decant.kube.manager.ControllerManager;
import io.decant.reconcile.Halt;
import io.decant.security.grant.Admission;
import io.decant.security.grant.AdmissionRule;
import io.decant.security.grant.RequestValidator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The mutating webhook, which refuses a request or marks it with its grant. */
@Path("admission")
@ApplicationScoped
public class AdmissionResource {
  private static final Logger LOG = Logger.getLogger(AdmissionResource.class.getName());
  private static final KubernetesSerialization JSON = Serialization.SERIALIZATION;

  private final Admission admission;
  private final ControllerManager manager;
  private final Map<String, AdmissionRule> rules;
  private final Map<String, RequestValidator<?>> validators;

  @Inject
  public AdmissionResource(
      Admission admission,
      ControllerManager manager,
      Instance<AdmissionRule> rules,
      Instance<RequestValidator<?>> validators) {
    this.validators =
        validators.stream()
            .collect(
                Collectors.toMap(
                    validator -> HasMetadata.getKind(validator.kind()), validator -> validator));
    this.admission = admission;
    this.manager = manager;
    this.rules =
        rules.stream()
            .collect(Collectors.toMap(rule -> HasMetadata.getKind(rule.kind()), rule -> rule));
  }

  @POST
  @Produces(MediaType.APPLICATION_JSON)
  public String review(
      InputStream body, @HeaderParam(HttpHeaders.CONTENT_LENGTH) @Nullable Long length)
      throws InterruptedException {
    return WebhookCall.answer(body, length, this::review);
  }

  private void review(WebhookCall review) {
    String kind = review.request().path("kind").path("kind").asString();
    RequestValidator<?> validator = validators.get(kind);
    if (validator != null && manager.standDown().isEmpty()) {
      validate(validator, review);
    }
    AdmissionRule rule = rules.get(kind);
    if (rule != null) {
      decide(rule, review);
    }
    UnknownFields.of(review.request().path("object"))
        .forEach(field -> review.warn("Decant keeps " + field + " but does not act on it"));
  }

  private static <T extends HasMetadata> void validate(
      RequestValidator<T> validator, WebhookCall review) {
    JsonNode request = review.request();
    try {
      T object = JSON.convertValue(request.path("object"), validator.kind());
      object.getMetadata().setNamespace(request.path("namespace").asString(""));
      JsonNode old = request.path("oldObject");
      validator.validate(object, old.isObject() ? JSON.convertValue(old, validator.kind()) : null);
    } catch (Halt refusal) {
      review.refuse(400, refusal);
    } catch (JacksonException | IllegalArgumentException | NullPointerException malformed) {
      LOG.log(Level.FINE, "A malformed request is left to its schema", malformed);
    }
  }

  private void decide(AdmissionRule rule, WebhookCall review) {
    JsonNode request = review.request();
    JsonNode written = request.path("object");
    Optional<String> grant = Optional.empty();
    try {
      HasMetadata object = JSON.convertValue(written, rule.kind());
      object.getMetadata().setNamespace(request.path("namespace").asString());
      JsonNode old = request.path("oldObject");
      UserInfo writer = JSON.convertValue(request.path("userInfo"), UserInfo.class);
      grant =
          admission.admit(
              rule,
              writer,
              object,
              old.isObject() ? JSON.convertValue(old, rule.kind()) : null,
              review.isReapplication());
    } catch (Halt refusal) {
      // Beside another importer Decant refuses nothing, but still lets no writer choose a grant.
      if (manager.standDown().isEmpty()) {
        review.refuse(403, refusal);
        return;
      }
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
