package io.decant.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Serialization;
import io.decant.e2e.support.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A large cluster's claims, volumes and pods, put straight into etcd: the API would take minutes.
 */
public final class BackgroundObjects {
  public static final int CLAIMS = 10_000;
  public static final int PODS = 5_000;

  private static final int LARGEST_TRANSACTION = 128;

  private BackgroundObjects() {}

  public static void seed(URI etcd) {
    try (var http = HttpClient.newHttpClient()) {
      Await.until(
          "etcd", () -> post(http, etcd, List.of()).handle((_, refused) -> refused == null).join());
      JsonNode models =
          Serialization.SERIALIZATION.unmarshal(
              Files.readString(Path.of("src/test/resources/lab/crowd.yaml")), JsonNode.class);
      JsonNode imported = models.get("claim").deepCopy();
      ((ObjectNode) imported.at("/metadata/annotations"))
          .setAll((ObjectNode) models.get("imported"));
      put(http, etcd, "persistentvolumes/pvc-CLAIM_UID", CLAIMS, _ -> models.get("volume"));
      put(
          http,
          etcd,
          "persistentvolumeclaims/TEAM/data-NUMBER",
          CLAIMS,
          n -> n % 5 == 0 ? imported : models.get("claim"));
      put(http, etcd, "pods/TEAM/app-NUMBER", PODS, _ -> models.get("pod"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void put(
      HttpClient http, URI etcd, String key, int count, IntFunction<JsonNode> model) {
    for (int first = 0; first < count; first += LARGEST_TRANSACTION) {
      List<Object> puts =
          IntStream.range(first, Math.min(count, first + LARGEST_TRANSACTION))
              .<Object>mapToObj(
                  n ->
                      Map.of(
                          "requestPut",
                          Map.of(
                              "key",
                              fill("/registry/" + key, n),
                              "value",
                              fill(model.apply(n).toString(), n))))
              .toList();
      var response = post(http, etcd, puts).join();
      assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }
  }

  private static String fill(String text, int number) {
    String filled =
        text.replace("TEAM", "team-" + number % 100)
            .replace("NUMBER", Integer.toString(number))
            .replace("CLAIM_UID", new UUID(1, number).toString())
            .replace("VOLUME_UID", new UUID(2, number).toString())
            .replace("POD_UID", new UUID(3, number).toString());
    return Base64.getEncoder().encodeToString(filled.getBytes(UTF_8));
  }

  private static CompletableFuture<HttpResponse<String>> post(
      HttpClient http, URI etcd, List<Object> puts) {
    var body =
        HttpRequest.BodyPublishers.ofString(
            Serialization.SERIALIZATION.asJson(Map.of("success", puts)));
    return http.sendAsync(
        HttpRequest.newBuilder(etcd.resolve("/v3/kv/txn"))
            .version(HttpClient.Version.HTTP_1_1)
            .POST(body)
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
