package io.decant.transfer.model;

import io.decant.api.ImageSources;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.protocol.ImageSource;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Permission;
import java.net.URL;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An image or archive outside the cluster. Secrets and ConfigMaps are in the claim's namespace.
 *
 * @param nodePull whether the node's container runtime pulls a container disk
 */
public record RemoteImage(
    ImageSource.Kind kind,
    String url,
    Optional<String> secret,
    Optional<String> certConfigMap,
    List<String> headers,
    List<String> headerSecrets,
    Optional<String> checksum,
    boolean insecure,
    Optional<String> architecture,
    boolean nodePull)
    implements Source {

  private static final Pattern URL =
      Pattern.compile(
          "(?<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(?:[^/?#]*@)?(?<host>[^/?#@]*)(?<path>[^?#]*).*");
  private static final Pattern HOST =
      Pattern.compile("([\\p{L}\\p{M}\\w.-]+|\\[[0-9A-Fa-f:.]+])(:\\d{1,5})?");
  private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");

  /** One that needs nothing but its URL, its Secret and its certificates. */
  public static RemoteImage plain(
      ImageSource.Kind kind,
      @Nullable String url,
      @Nullable String secret,
      @Nullable String certConfigMap) {
    return new RemoteImage(
        kind,
        Meta.text(url).orElse(""),
        Meta.text(secret),
        Meta.text(certConfigMap),
        List.of(),
        List.of(),
        Optional.empty(),
        false,
        Optional.empty(),
        false);
  }

  /** Halts for the sources that Decant does not support. */
  public static RemoteImage of(ImageSources sources) {
    ImageSources.Http http = sources.http();
    if (http != null) {
      return plain(ImageSource.Kind.HTTP, http.url(), http.secretRef(), http.certConfigMap())
          .withRequest(
              texts(http.extraHeaders()),
              texts(http.secretExtraHeaders()),
              Meta.text(http.checksum()),
              Boolean.TRUE.equals(http.insecureSkipVerify()));
    }
    ImageSources.S3 s3 = sources.s3();
    if (s3 != null) {
      return plain(ImageSource.Kind.S3, s3.url(), s3.secretRef(), s3.certConfigMap());
    }
    ImageSources.Gcs gcs = sources.gcs();
    if (gcs != null) {
      return plain(ImageSource.Kind.GCS, gcs.url(), gcs.secretRef(), null);
    }
    ImageSources.Registry registry = sources.registry();
    if (registry != null) {
      if (registry.imageStream() != null) {
        throw unsupported("registry.imageStream");
      }
      return plain(
              ImageSource.Kind.REGISTRY,
              registry.url(),
              registry.secretRef(),
              registry.certConfigMap())
          .withPull(
              Optional.ofNullable(registry.platform())
                  .flatMap(platform -> Meta.text(platform.architecture())),
              "node".equals(registry.pullMethod()));
    }
    if (sources.blank() != null) {
      return plain(ImageSource.Kind.BLANK, null, null, null);
    }
    if (sources.imageio() != null || sources.vddk() != null) {
      throw unsupported(sources.imageio() != null ? "imageio" : "vddk");
    }
    throw Reason.INVALID_REQUEST.halt(
        "The source is empty: set exactly one of its fields, such as http, registry or blank.");
  }

  public static Halt unsupported(String source) {
    return Reason.NOT_SUPPORTED.halt("The source " + source + " is not supported.");
  }

  public RemoteImage withRequest(
      List<String> headers,
      List<String> headerSecrets,
      Optional<String> checksum,
      boolean insecure) {
    return new RemoteImage(
        kind,
        url,
        secret,
        certConfigMap,
        headers,
        headerSecrets,
        checksum,
        insecure,
        architecture,
        nodePull);
  }

  public RemoteImage withPull(Optional<String> architecture, boolean nodePull) {
    return new RemoteImage(
        kind,
        url,
        secret,
        certConfigMap,
        headers,
        headerSecrets,
        checksum,
        insecure,
        architecture,
        nodePull);
  }

  /** Halts if no worker could use it. The message never repeats the URL, which may be signed. */
  public RemoteImage checked() {
    Stream.of(secret.stream(), certConfigMap.stream(), headerSecrets.stream())
        .flatMap(names -> names)
        .filter(name -> !NAME.matcher(name).matches())
        .findFirst()
        .ifPresent(
            name -> {
              throw Reason.INVALID_REQUEST.halt(
                  "\"" + name + "\" is not the name of a Secret or ConfigMap in this namespace.");
            });
    if (kind == ImageSource.Kind.BLANK) {
      return this;
    }
    List<String> schemes =
        switch (kind) {
          case REGISTRY -> List.of("docker");
          case GCS -> List.of("gs", "http", "https");
          default -> List.of("http", "https");
        };
    Matcher parts = URL.matcher(url);
    if (!parts.matches()
        || !schemes.contains(parts.group("scheme").toLowerCase(Locale.ROOT))
        || !HOST.matcher(parts.group("host")).matches()) {
      throw Reason.INVALID_REQUEST.halt(
          (url.isEmpty() ? "The endpoint is empty" : "The endpoint is malformed")
              + ": it must be a URL that starts with "
              + String.join(":// or ", schemes)
              + ":// and a host.");
    }
    return this;
  }

  /** The host, with its port if the URL has one. */
  public String host() {
    Matcher parts = URL.matcher(url);
    return parts.matches() ? parts.group("host") : "";
  }

  @Override
  public String describe() {
    Matcher parts = URL.matcher(url);
    return parts.matches()
        ? parts.group("scheme") + "://" + parts.group("host") + parts.group("path")
        : "a blank disk";
  }

  @Override
  public List<Permission> needs(String namespace) {
    return Stream.concat(secret.stream(), headerSecrets.stream())
        .map(name -> new Permission(Permission.Kind.SECRET, new Key(namespace, name)))
        .toList();
  }

  @Override
  public String toString() {
    return describe();
  }

  private static List<String> texts(@Nullable List<String> values) {
    return values == null
        ? List.of()
        : values.stream().flatMap(value -> Meta.text(value).stream()).toList();
  }
}
