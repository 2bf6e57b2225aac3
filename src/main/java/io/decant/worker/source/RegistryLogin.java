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
  private static final Pattern PARAMETER = Pattern.compile("(\\w+)=(?:\"([^\"]*)\"|([^,\\s]*))");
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
  public synchronized boolean renew(String challenge) throws IOException {
    Map<String, String> password = password();
    if (!challenge.regionMatches(true, 0, "Bearer", 0, 6)) {
      authorization = password;
      return !password.isEmpty();
    }
    var parameters = new HashMap<String, String>();
    for (Matcher each = PARAMETER.matcher(challenge); each.find(); ) {
      parameters.put(
          each.group(1).toLowerCase(Locale.ROOT), each.group(each.group(2) == null ? 3 : 2));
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
    authorization =
        Map.of(
            "Authorization",
            "Bearer " + Tokens.fetch(http, new Http.Request(url, Map.of(), _ -> password)));
    return true;
  }

  private Map<String, String> password() throws IOException {
    if (settings.credentialsDir() == null) {
      return Map.of();
    }
    var secret = new Mounted(settings.credentialsDir());
    Optional<String> config = secret.find(DOCKER_CONFIG);
    return Map.of(
        "Authorization",
        config.isPresent() ? fromDockerConfig(config.get()) : Credentials.basic(secret));
  }

  /** The entry with the longest path that leads to the image wins, as in the kubelet. */
  private String fromDockerConfig(String text) throws Failure {
    Map<String, Login> logins;
    try {
      logins = Json.read(text, DockerConfig.class).auths();
    } catch (IllegalArgumentException e) {
      throw Mounted.unusable("holds a " + DOCKER_CONFIG + " that is not Docker's configuration");
    }
    Login login =
        logins.entrySet().stream()
            .filter(entry -> covers(entry.getKey()))
            .max(Comparator.comparingInt(entry -> scope(entry.getKey()).length()))
            .orElseThrow(() -> Mounted.unusable("has no login for " + image.host()))
            .getValue();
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
