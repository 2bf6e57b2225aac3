package io.decant.web.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Serialization;
import io.decant.transfer.model.TransferKind;
import io.decant.web.Problem;
import jakarta.ws.rs.GET;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Holds the published description to the resources and their records. */
class OpenApiTest {
  private final JsonNode document;

  OpenApiTest() throws IOException {
    document =
        Serialization.SERIALIZATION.unmarshal(
            Files.readString(Path.of("src/main/webapp/openapi.yaml")), JsonNode.class);
  }

  @Test
  void everyRouteAndFieldIsDescribed() {
    List<String> routes = new ArrayList<>();
    for (Class<?> resource :
        List.of(
            StatusResource.class,
            TransfersResource.class,
            DryRunResource.class,
            PoolsResource.class,
            UserResource.class)) {
      for (Method method : resource.getMethods()) {
        if (method.isAnnotationPresent(GET.class)) {
          String route =
              Stream.of(resource, method)
                  .map(element -> element.getAnnotation(jakarta.ws.rs.Path.class))
                  .filter(Objects::nonNull)
                  .map(path -> "/" + path.value())
                  .collect(Collectors.joining());
          routes.add(route);
          assertDescribes(
              operation(route).at("/responses/200/content/application~1json/schema"),
              method.getReturnType());
        }
      }
    }
    assertThat(document.path("paths").propertyNames()).containsExactlyInAnyOrderElementsOf(routes);
    assertDescribes(document.at("/components/schemas/Problem"), Problem.class);
    assertThat(document.at("/components/schemas/Kind/enum").valueStream().map(JsonNode::asString))
        .containsExactlyElementsOf(
            Stream.of(TransferKind.values()).map(TransferKind::text).toList());
  }

  @Test
  void everyParameterIsDescribed() {
    assertThat(parameters("/transfers")).containsExactlyElementsOf(TransferPage.PARAMETERS);
    assertThat(parameters("/dry-run")).containsExactlyElementsOf(DryRunResource.PARAMETERS);
  }

  private JsonNode operation(String route) {
    return document.path("paths").path(route).path("get");
  }

  private Stream<String> parameters(String route) {
    return operation(route)
        .path("parameters")
        .valueStream()
        .map(parameter -> parameter.path("name").asString());
  }

  private void assertDescribes(JsonNode given, Type type) {
    JsonNode schema =
        given.has("$ref") ? document.at(given.get("$ref").asString().substring(1)) : given;
    assertThat(schema.isObject()).as("a schema for %s", type).isTrue();
    if (type instanceof ParameterizedType list && list.getRawType() == List.class) {
      assertDescribes(schema.path("items"), list.getActualTypeArguments()[0]);
    } else if (type instanceof Class<?> record && record.isRecord()) {
      List<RecordComponent> fields = List.of(record.getRecordComponents());
      assertThat(schema.path("properties").propertyNames())
          .containsExactlyElementsOf(fields.stream().map(RecordComponent::getName).toList());
      assertThat(schema.path("required").valueStream().map(JsonNode::asString))
          .containsExactlyElementsOf(
              fields.stream()
                  .filter(field -> !field.getAnnotatedType().isAnnotationPresent(Nullable.class))
                  .map(RecordComponent::getName)
                  .toList());
      fields.forEach(
          field ->
              assertDescribes(
                  schema.path("properties").path(field.getName()), field.getGenericType()));
    }
  }
}
