package io.decant.worker.source;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Json;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.net.URL;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers a registry's challenge, with a password or with a token from the service it names. */
final class RegistryLogin implements Credentials {
  /** A parameter of a challenge or, without a value, the scheme that begins one. */
  private static final Pattern WORD =
      Pattern.compile("([\\w-]+)(?:\\s*=\\s*(?:\"([^\"]*)\"|([^,\\s]*)))?");

  private static final String DOCKER_CONFIG = ".dockerconfigjson";

  private final Http http;
  private final ImageSource settings;
  private final ImageName image;
  private Map<String, String> authorization = Map.of();

  private record DockerConfig(Map<String, Login> auths) {}

  private record Login(
      @Nullable String auth, @Nullable String username, @Nullable String password) {}

  RegistryLogin(Http http, ImageSource settings, ImageName image) {
    this.http = http;
    this.settings = settings;
    this.image = image;
  }

  @Override
  public synchronized Map<String, String> headers(URL url) {
    return authorization;
  }

  @Override
  public synchronized boolean renew(Response refusal) throws IOException {
    if (refusal.status() != 401) {
      return false;
    }
    Map<String, String> password = password();
    Map<String, String> parameters = bearerParameters(refusal.headerList("WWW-Authenticate"));
    if (parameters.isEmpty()) {
      requireLogin(password);
      authorization = password;
      return !password.isEmpty();
    }
    String realm = parameters.getOrDefault("realm", "");
    String service =
        parameters.containsKey("service")
            ? "&service=" + Urls.escape(parameters.get("service"), "-._")
            : "";
    URL url =
        Urls.parse(
            realm
                + (realm.contains("?") ? "&" : "?")
                + "scope=repository:"
                + image.repository()
                + ":pull"
                + service);
    if (!url.getProtocol().equals("https") && !settings.insecure()) {
      throw Failure.retry(
          "TlsError", "the registry's token service " + Urls.redact(url) + " does not use HTTPS");
    }
    try {
      String token = Tokens.fetch(http, new Http.Request(url, Map.of(), _ -> password));
      authorization = Map.of("Authorization", "Bearer " + token);
      return true;
    } catch (Failure refused) {
      if (refused.getMessage().matches(".* answered 40[13]\\b.*")) {
        requireLogin(password);
      }
      throw refused;
    }
  }

  private static Map<String, String> bearerParameters(String challenges) {
    var parameters = new HashMap<String, String>();
    String scheme = "";
    for (Matcher word = WORD.matcher(challenges); word.find(); ) {
      String name = word.group(1).toLowerCase(Locale.ROOT);
      String value = word.group(word.group(2) == null ? 3 : 2);
      if (value == null) {
        scheme = name;
      } else if (scheme.equals("bearer")) {
        parameters.putIfAbsent(name, value);
      }
    }
    return parameters;
  }

  /** A pull secret for other hosts is at fault only once the image proves not to be public. */
  private void requireLogin(Map<String, String> password) throws Failure {
    if (password.isEmpty() && settings.credentialsDir() != null) {
      throw Mounted.unusable("has no login for " + image.host());
    }
  }

  private Map<String, String> password() throws IOException {
    if (settings.credentialsDir() == null) {
      return Map.of();
    }
    var secret = new Mounted(settings.credentialsDir());
    Optional<String> config = secret.find(DOCKER_CONFIG);
    Optional<String> login =
        config.isPresent()
            ? fromDockerConfig(config.get())
            : Optional.of(Credentials.basic(secret));
    return login.map(value -> Map.of("Authorization", value)).orElse(Map.of());
  }

  /** The entry with the longest path that leads to the image wins, as in the kubelet. */
  private Optional<String> fromDockerConfig(String text) throws Failure {
    Map<String, Login> logins;
    try {
      logins = Json.read(text, DockerConfig.class).auths();
    } catch (IllegalArgumentException e) {
      throw Mounted.unusable("holds a " + DOCKER_CONFIG + " that is not Docker's configuration");
    }
    return logins.entrySet().stream()
        .filter(entry -> covers(entry.getKey()))
        .max(Comparator.comparingInt(entry -> scope(entry.getKey()).length()))
        .map(entry -> basic(entry.getValue()));
  }

  private static String basic(Login login) {
    return login.auth() == null || login.auth().isBlank()
        ? Credentials.basic(
            Objects.requireNonNullElse(login.username(), ""),
            Objects.requireNonNullElse(login.password(), ""))
        : "Basic " + login.auth().replaceAll("\\s", "");
  }

  private boolean covers(String key) {
    return (image.host() + "/" + image.repository() + "/").startsWith(scope(key));
  }

  /** A key as {@code host/} or {@code host/path/}. */
  private static String scope(String key) {
    String[] parts =
        (key.strip().replaceFirst("^https?://", "").replaceFirst("(/v[12])?/?$", "") + "/")
            .split("/", 2);
    return ImageName.canonicalHost(parts[0]) + "/" + parts[1];
  }
}
