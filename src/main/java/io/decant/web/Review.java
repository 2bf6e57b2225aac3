package io.decant.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Json;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponseBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReviewBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** One call of a mutating webhook. It is allowed and unchanged until told otherwise. */
final class Review {
  /** Twice what the API server accepts for an object, since an update carries two. */
  private static final int LARGEST = 7 << 20;

  private final JsonNode request;
  private final AdmissionResponseBuilder response;

  Review(InputStream body) throws IOException {
    request =
        Json.SERIALIZATION
            .unmarshal(new String(body.readNBytes(LARGEST), UTF_8), JsonNode.class)
            .path("request");
    response =
        new AdmissionResponseBuilder().withUid(request.path("uid").asString()).withAllowed(true);
  }

  JsonNode request() {
    return request;
  }

  /** Sets values by their JSON pointers. */
  void set(Map<String, ?> fields) {
    String patch =
        Json.SERIALIZATION.asJson(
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

  String answer() {
    return Json.SERIALIZATION.asJson(
        new AdmissionReviewBuilder().withResponse(response.build()).build());
  }
}
