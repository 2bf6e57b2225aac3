package io.decant.e2e.support;

import io.decant.api.Serialization;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The controller's plain HTTP port, forwarded to this machine. */
public final class ControllerHttp implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final io.fabric8.kubernetes.client.LocalPortForward forward =
      Cluster.admin()
          .pods()
          .resource(Cluster.controller())
          .portForward(9080, InetAddress.getLoopbackAddress(), 0);

  /** An empty token sends none. */
  public HttpResponse<String> get(String path, String token) {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + forward.getLocalPort() + path))
            .timeout(Await.PATIENCE);
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  public JsonNode post(String path, String json) {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + forward.getLocalPort() + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json));
    return Serialization.SERIALIZATION.unmarshal(
        http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join().body(),
        JsonNode.class);
  }

  /** The body, whatever the status. */
  public JsonNode json(String path, String token) {
    return Serialization.SERIALIZATION.unmarshal(get(path, token).body(), JsonNode.class);
  }

  /** The sum of a metric's series whose labels hold all these texts. */
  public double metric(String name, String... labels) {
    return sum(
        get("/metrics", "").body(), name, line -> Stream.of(labels).allMatch(line::contains));
  }

  /** The same in a scrape, for the lines that pass. */
  public static double sum(String scrape, String name, Predicate<String> series) {
    return scrape
        .lines()
        .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
        .filter(series)
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  @Override
  public void close() throws IOException {
    http.shutdownNow();
    forward.close();
  }
}
