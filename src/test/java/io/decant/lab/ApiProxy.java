package io.decant.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.decant.lab.Interference.Call;
import io.decant.lab.Interference.Reply;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** One replica's way to the API server. It passes the replica's own credentials on. */
final class ApiProxy implements AutoCloseable {
  private static final Pattern RESOURCE =
      Pattern.compile("(?:/v1(?:beta1)?|/namespaces/[^/]+)/(?!namespaces/)([a-z]+)");

  /** A request that reached the API server, at a time by {@link System#nanoTime}. */
  record Forwarded(Call call, long at) {}

  private final ControlPlane plane;
  private final HttpClient upstream;
  private final HttpServer server;
  private final Queue<Forwarded> forwarded = new ConcurrentLinkedQueue<>();
  private final Map<HttpExchange, InputStream> watches = new ConcurrentHashMap<>();
  private volatile Interference interference;

  ApiProxy(ControlPlane plane, Interference interference)
      throws IOException, GeneralSecurityException {
    this.plane = plane;
    this.interference = interference;
    upstream = HttpClient.newBuilder().sslContext(trusting(plane)).build();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/", this::handle);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  void interfere(Interference next) {
    interference = next;
  }

  /** The Lease aside. */
  List<Forwarded> traffic() {
    return forwarded.stream().filter(sent -> !sent.call().isLease()).toList();
  }

  List<Forwarded> writes() {
    return traffic().stream().filter(sent -> sent.call().writes()).toList();
  }

  /** Ends every watch as a broken link does. */
  void cutWatches() {
    for (InputStream events : watches.values()) {
      try {
        events.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Ends every watch as the API server does when its history is too short. */
  void expireWatches() {
    watches
        .keySet()
        .forEach(
            watch ->
                send(watch, "{\"type\":\"ERROR\",\"object\":" + Reply.refusal(410).body() + "}"));
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Matcher resource = RESOURCE.matcher(exchange.getRequestURI().getPath());
      var call =
          new Call(
              exchange.getRequestMethod(),
              exchange.getRequestURI().toString(),
              resource.find() ? resource.group(1) : "",
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      Reply reply =
          interference.answer(call, () -> call.watches() ? Reply.STREAM : forward(call, exchange));
      if (reply.equals(Reply.STREAM)) {
        stream(call, exchange);
      } else if (!reply.equals(Reply.LOST)) {
        byte[] body = reply.body().getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(reply.code(), body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Reply forward(Call call, HttpExchange exchange) {
    var response =
        upstream.sendAsync(request(call, exchange), HttpResponse.BodyHandlers.ofString()).join();
    return new Reply(response.statusCode(), response.body());
  }

  private void stream(Call call, HttpExchange exchange) throws IOException {
    var response =
        upstream
            .sendAsync(request(call, exchange), HttpResponse.BodyHandlers.ofInputStream())
            .join();
    exchange.sendResponseHeaders(response.statusCode(), 0);
    // The client counts a plain HTTP watch as open from its first byte.
    exchange.getResponseBody().write(' ');
    exchange.getResponseBody().flush();
    watches.put(exchange, response.body());
    try (var events = new BufferedReader(new InputStreamReader(response.body(), UTF_8))) {
      events
          .lines()
          .forEach(event -> interference.pass(call.resource(), event, () -> send(exchange, event)));
    } finally {
      watches.remove(exchange);
    }
  }

  private static void send(HttpExchange watch, String event) {
    synchronized (watch) {
      try {
        watch.getResponseBody().write((event + "\n").getBytes(UTF_8));
        watch.getResponseBody().flush();
      } catch (IOException hungUp) {
        watch.close();
      }
    }
  }

  private HttpRequest request(Call call, HttpExchange exchange) {
    forwarded.add(new Forwarded(call, System.nanoTime()));
    var request =
        HttpRequest.newBuilder(URI.create(plane.url() + call.target()))
            .method(call.method(), HttpRequest.BodyPublishers.ofString(call.body()));
    for (String header : List.of("Authorization", "Content-Type")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(header, List.of())
          .forEach(value -> request.header(header, value));
    }
    return request.build();
  }

  private static SSLContext trusting(ControlPlane plane)
      throws IOException, GeneralSecurityException {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    try (InputStream pem = Files.newInputStream(plane.certificate())) {
      roots.setCertificateEntry(
          "lab", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return tls;
  }

  @Override
  public void close() {
    server.stop(0);
    upstream.shutdownNow();
  }
}
