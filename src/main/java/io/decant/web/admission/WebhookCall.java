package io.decant.web.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Annotations;
import io.decant.api.BoundedJson;
import io.decant.api.Serialization;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.web.Problem;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponseBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReviewBuilder;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;

/** One call of a mutating webhook. It is allowed and unchanged until told otherwise. */
final class WebhookCall {
  /**
   * Bytes of heap for the request's tree. Two objects with all the annotations they may have fit.
   */
  private static final long LARGEST = 2 << 20;

  private static final long SMALL_BODY = 64 << 10;

  /** A large body takes tens of megabytes while it is parsed, so those take turns. */
  private static final Semaphore LARGE_BODIES = new Semaphore(2, true);

  private final JsonNode request;
  private final AdmissionResponseBuilder response;

  WebhookCall(InputStream body) {
    try (JsonParser in = BoundedJson.JSON.createParser(body)) {
      if (in.nextToken() == null) {
        throw Problem.badRequest("The body is empty.");
      }
      var reader = new BoundedJson(in, LARGEST);
      request = reader.read().path("request");
      response =
          new AdmissionResponseBuilder()
              .withUid(request.path("uid").asString(""))
              .withAllowed(true);
      if (!reader.isWhole()) {
        refuse(
            413,
            Reason.INVALID_REQUEST.halt(
                "The object is too large or too deeply nested for Decant to check: remove what it does not need."));
      }
    } catch (JacksonException malformed) {
      throw Problem.badRequest("The body is not an AdmissionReview of at most 7 MiB.");
    }
  }

  /** {@code length} is the body's, and null if it is not known. */
  static String answer(InputStream body, @Nullable Long length, Consumer<WebhookCall> decide)
      throws InterruptedException {
    int turns = length != null && length <= SMALL_BODY ? 0 : 1;
    if (turns > 0 && !LARGE_BODIES.tryAcquire(5, TimeUnit.SECONDS)) {
      throw Problem.of(
          Response.Status.TOO_MANY_REQUESTS,
          "Too many large objects are being checked. Try again.");
    }
    try {
      var call = new WebhookCall(body);
      if (call.response.getAllowed()) {
        decide.accept(call);
      }
      return Serialization.SERIALIZATION.asJson(
          new AdmissionReviewBuilder().withResponse(call.response.build()).build());
    } finally {
      LARGE_BODIES.release(turns);
    }
  }

  JsonNode request() {
    return request;
  }

  /**
   * Whether a client such as kubectl writes the object again as it is. Kubernetes' own controllers
   * rewrite objects without meaning to ask for anything, and so does one that names no manager.
   */
  boolean isReapplication() {
    return !request.at("/options/fieldManager").asString("").isEmpty()
        && !request
            .at("/userInfo/username")
            .asString("")
            .matches("system:(serviceaccount:)?kube-.*")
        && request.path("oldObject").isObject()
        && manifest(request.path("object")).equals(manifest(request.path("oldObject")));
  }

  private static JsonNode manifest(JsonNode object) {
    JsonNode copy = object.deepCopy();
    copy.withObjectProperty("metadata")
        .withObjectProperty("annotations")
        .remove(List.of(Annotations.GRANT, Annotations.LAST_APPLIED));
    return copy;
  }

  /** Sets values by their JSON pointers. */
  void set(Map<String, ?> fields) {
    String patch =
        Serialization.SERIALIZATION.asJson(
            fields.entrySet().stream()
                .map(
                    field -> Map.of("op", "add", "path", field.getKey(), "value", field.getValue()))
                .toList());
    response
        .withPatchType("JSONPatch")
        .withPatch(Base64.getEncoder().encodeToString(patch.getBytes(UTF_8)));
  }

  void refuse(int code, Halt cause) {
    response
        .withAllowed(false)
        .withStatus(new StatusBuilder().withCode(code).withMessage(cause.getMessage()).build());
  }

  void warn(String warning) {
    response.addToWarnings(warning);
  }
}
