package io.decant.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Counts the client's requests to the API server. */
public final class ApiTraffic implements Interceptor {
  private static final Pattern RESOURCE =
      Pattern.compile("/(?:api|apis/[^/]+)/[^/]+/(?:namespaces/[^/]+/)?([a-z]+)");

  /** {@code code} is the HTTP status, or 0 if there was no answer. */
  public record Kind(String method, String resource, int code) {}

  private final Map<Kind, LongAdder> counts = new ConcurrentHashMap<>();

  public Map<Kind, Long> counts() {
    return counts.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, count -> count.getValue().sum()));
  }

  @Override
  public void after(
      HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> body) {
    count(request, response.code());
  }

  @Override
  public void afterConnectionFailure(HttpRequest request, Throwable failure) {
    count(request, 0);
  }

  private void count(HttpRequest request, int code) {
    Matcher path = RESOURCE.matcher(request.uri().getPath());
    counts
        .computeIfAbsent(
            new Kind(request.method(), path.find() ? path.group(1) : "other", code),
            _ -> new LongAdder())
        .increment();
  }
}
