package io.decant.worker.source;

import io.decant.protocol.ImageSource;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Requests with redirects and retries. It uses the JDK's blocking client, which starts faster and
 * takes less CPU for each byte than the asynchronous one.
 */
final class Http {
  private static final int MAX_REDIRECTS = 10;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  static {
    // The JDK would otherwise drop a user's Host header, and a proxy's password for HTTPS.
    System.setProperty("sun.net.http.allowRestrictedHeaders", "true");
    System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
    System.setProperty("http.maxConnections", String.valueOf(ParallelRanges.CONNECTIONS));
  }

  private final ImageSource settings;
  private final RetryPolicy retryPolicy;
  private final Progress progress;
  private final Cookies cookies = new Cookies();
  private final Map<String, SocketAddress> relays = new HashMap<>();
  private @Nullable SSLSocketFactory tls;

  /**
   * A GET or, with a {@code form}, a POST. The headers follow redirects; the credentials do not.
   */
  record Request(
      URL url, Map<String, String> headers, Credentials credentials, @Nullable String form) {
    Request(URL url, Map<String, String> headers, Credentials credentials) {
      this(url, headers, credentials, null);
    }

    Request with(String name, String value) {
      var more = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
      more.putAll(headers);
      more.put(name, value);
      return new Request(url, more, credentials, form);
    }
  }

  Http(ImageSource settings, RetryPolicy retryPolicy, Progress progress) {
    this.settings = settings;
    this.retryPolicy = retryPolicy;
    this.progress = progress;
  }

  /** Returns only an answer that {@link Response#hasFile}. */
  Response send(Request request) throws IOException {
    for (int failures = 1; ; failures++) {
      Failure fault;
      try {
        Response response = sendWithChallenge(request);
        int status = response.status();
        if (response.hasFile()) {
          return response;
        }
        try (response) {
          fault = response.asFailure();
        }
        // A Secret may be part-way through a rotation. S3 calls an expired token a bad request.
        boolean refused =
            response.isDenied() || (status == 400 && settings.kind() == ImageSource.Kind.S3);
        boolean mayRotate = refused && settings.credentialsDir() != null;
        // A redirector may name another mirror the next time.
        boolean fromMirror = !response.url().toString().equals(home(request).toString());
        if (status < 500 && status != 408 && status != 429 && !mayRotate && !fromMirror) {
          throw fault;
        }
        Duration asked = response.retryAfter();
        if (asked.isPositive()) {
          progress.fault(
              "%s; waiting %d s, as it asks".formatted(fault.getMessage(), asked.toSeconds()));
          RetryPolicy.sleep(asked);
        }
      } catch (Failure named) {
        throw named;
      } catch (IOException e) {
        fault = networkFault(request.url(), e);
      }
      pauseOrThrow(fault, failures);
    }
  }

  /** Asks once at the address that an earlier answer came from. Empty if that has no file now. */
  Optional<Response> sendTo(URL mirror, Request request) throws IOException {
    try {
      Response response = exchange(mirror, request);
      if (response.hasFile()) {
        return Optional.of(response);
      }
      response.close();
      RetryPolicy.sleep(response.retryAfter());
    } catch (Failure named) {
      throw named;
    } catch (IOException e) {
      Log.info(Urls.redact(mirror) + " does not answer");
    }
    return Optional.empty();
  }

  /** The whole body of a small document. */
  byte[] document(Request request, int maxBytes) throws IOException {
    try (Response response = send(request)) {
      return response.document(maxBytes);
    }
  }

  /** Whether one anonymous request gets any answer. */
  boolean answers(URL url) {
    try {
      exchange(url, new Request(url, Map.of(), Credentials.NONE)).close();
      return true;
    } catch (IOException silent) {
      return false;
    }
  }

  void pauseOrThrow(Failure fault, int failures) throws IOException {
    retryPolicy.pauseOrThrow(fault, failures, progress);
  }

  /** Names a fault that may pass. Throws one that the worker's own retries will not mend. */
  Failure networkFault(URL url, IOException e) throws Failure {
    String cause = Failure.describe(e).replaceAll("\\?\\S+", "");
    for (Throwable inner = e; inner != null; inner = inner.getCause()) {
      if (inner instanceof CertificateException || cause.startsWith("Wrong HTTPS hostname")) {
        throw Failure.retry(
            "TlsError",
            "the certificate for %s is not trusted: %s".formatted(Urls.redact(url), cause));
      }
    }
    if (e instanceof SocketTimeoutException) {
      cause = "no answer for " + retryPolicy.stall().toMillis() / 1000.0 + " s";
    } else if (e instanceof UnknownHostException) {
      cause = "unknown host " + cause;
    }
    return Failure.retry("NetworkError", "cannot read " + Urls.redact(url) + ": " + cause);
  }

  private Response sendWithChallenge(Request request) throws IOException {
    Response response = follow(request);
    if (response.hasFile()
        || !isHome(request, response.url())
        || !request.credentials().renew(response)) {
      return response;
    }
    response.close();
    return follow(request);
  }

  private static URL home(Request request) throws Failure {
    return request.credentials().locate(request.url());
  }

  private static boolean isHome(Request request, URL url) throws Failure {
    return Urls.origin(url).equals(Urls.origin(home(request)));
  }

  private Response follow(Request request) throws IOException {
    URL url = home(request);
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      Response response = exchange(url, request);
      String location = response.header("Location");
      if (!REDIRECTS.contains(response.status()) || location.isEmpty() || request.form() != null) {
        return response;
      }
      if (isHome(request, url) && request.credentials().renew(response)) {
        url = home(request);
      } else {
        url = Urls.resolve(url, location);
      }
      response.close();
    }
    throw Failure.retry(
        "HttpError", Urls.redact(request.url()) + " redirects over " + MAX_REDIRECTS + " times");
  }

  private Response exchange(URL url, Request request) throws IOException {
    HttpURLConnection connection = open(url);
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout((int) retryPolicy.stall().toMillis());
    connection.setReadTimeout((int) retryPolicy.stall().toMillis());
    connection.setRequestProperty("User-Agent", "decant");
    connection.setRequestProperty("Accept", "*/*");
    connection.setRequestProperty("Accept-Encoding", "identity");
    request.headers().forEach(connection::setRequestProperty);
    if (isHome(request, url)) {
      try {
        request.credentials().headers(url).forEach(connection::setRequestProperty);
      } catch (IllegalArgumentException quotesTheSecret) {
        throw Mounted.unusable("holds a line break or another character that HTTP forbids");
      }
    }
    var cookie = new ArrayList<>(cookies.forUrl(url));
    if (!cookie.isEmpty()) {
      Optional.ofNullable(connection.getRequestProperty("Cookie")).ifPresent(cookie::addFirst);
      connection.setRequestProperty("Cookie", String.join("; ", cookie));
    }
    try {
      String form = request.form();
      if (form != null) {
        connection.setDoOutput(true);
        connection.getOutputStream().write(form.getBytes(StandardCharsets.UTF_8));
      }
      int status = connection.getResponseCode();
      String range = request.headers().getOrDefault("Range", "");
      Log.request("%s %s: %d".formatted(Urls.redact(url), range, status));
      var response = new Response(connection, status);
      cookies.store(response);
      return response;
    } catch (IOException e) {
      connection.disconnect();
      throw e;
    }
  }

  private HttpURLConnection open(URL url) throws IOException {
    Optional<URL> proxy = Proxies.choose(settings.proxy(), url);
    var connection =
        (HttpURLConnection)
            url.openConnection(proxy.isPresent() ? via(proxy.get()) : Proxy.NO_PROXY);
    proxy.map(URL::getUserInfo).map(ProxyLogin::new).ifPresent(connection::setAuthenticator);
    if (connection instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(tls());
    }
    return connection;
  }

  private synchronized SSLSocketFactory tls() throws IOException {
    if (tls == null) {
      tls = Tls.sockets(settings.caDirs(), settings.insecure());
    }
    return tls;
  }

  private synchronized Proxy via(URL proxy) throws IOException {
    SocketAddress address =
        proxy.getProtocol().equals("https")
            ? relays.get(Urls.origin(proxy))
            : InetSocketAddress.createUnresolved(proxy.getHost(), Urls.port(proxy));
    if (address == null) {
      SSLSocketFactory sockets = tls();
      try {
        address = TlsProxyRelay.start(proxy, sockets, retryPolicy.stall());
      } catch (IOException e) {
        throw networkFault(proxy, e);
      }
      relays.put(Urls.origin(proxy), address);
    }
    return new Proxy(Proxy.Type.HTTP, address);
  }

  /** Answers a proxy's challenge, once, and never a server's. */
  private static final class ProxyLogin extends Authenticator {
    private final String[] login;
    private boolean asked;

    ProxyLogin(String userInfo) {
      this.login = (userInfo.contains(":") ? userInfo : userInfo + ":").split(":", 2);
    }

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      if (asked || getRequestorType() != RequestorType.PROXY) {
        return null;
      }
      asked = true;
      return new PasswordAuthentication(
          Urls.unescape(login[0]), Urls.unescape(login[1]).toCharArray());
    }
  }
}
