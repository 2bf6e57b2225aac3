package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.worker.io.Digest;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Signs GETs with AWS Signature Version 4. The SDK's signer would bring a dozen libraries into a
 * program that must start in a fraction of a second. The Secret is read again for each request.
 */
final class S3 implements Credentials {
  private static final Pattern AWS_HOST =
      Pattern.compile(
          "(?<service>(?:.*\\.)?s3(?:-fips)?(?:\\.dualstack)?)(?:[.-](?<region>[a-z]+(?:-[a-z]+)+-\\d+))?(?<domain>\\.amazonaws\\.com(?:\\.cn)?)");
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final String UNRESERVED = "-._~";

  /** Null for anonymous requests. */
  private final @Nullable Mounted secret;

  /** The bucket's region, once the store has named it. */
  private volatile @Nullable String toldRegion;

  private S3(@Nullable Mounted secret) {
    this.secret = secret;
  }

  /** The URL is {@code http(s)://host/bucket/key}; {@code s3://} stands for {@code https://}. */
  static Http.Request request(ImageSource source) throws Failure {
    URL given = Urls.parse(source.url().strip().replaceFirst("(?i)^s3://", "https://"));
    if (source.credentialsDir() == null) {
      return new Http.Request(given, Map.of(), new S3(null));
    }
    String query = given.getQuery() == null ? "" : "?" + canonicalQuery(given);
    URL url = Urls.parse(given.getProtocol() + "://" + host(given) + canonicalPath(given) + query);
    return new Http.Request(url, Map.of(), new S3(new Mounted(source.credentialsDir())));
  }

  @Override
  public boolean renew(Response refusal) {
    String header = refusal.header("x-amz-bucket-region");
    boolean misdirected = Set.of(301, 307, 400).contains(refusal.status());
    String region = header.isEmpty() && misdirected ? refusal.errorElement("Region") : header;
    if (!misdirected || !region.matches("[\\w-]{1,40}") || region.equals(toldRegion)) {
      return false;
    }
    toldRegion = region;
    return true;
  }

  /** Only Amazon's hosts are named after regions. */
  @Override
  public URL locate(URL given) throws Failure {
    Matcher aws = AWS_HOST.matcher(given.getHost().toLowerCase(Locale.ROOT));
    if (toldRegion == null || !aws.matches()) {
      return given;
    }
    String host = aws.group("service") + "." + toldRegion + aws.group("domain");
    return Urls.parse(
        given
            .toString()
            .replaceFirst(Pattern.quote(given.getHost()), Matcher.quoteReplacement(host)));
  }

  @Override
  public Map<String, String> headers(URL url) throws IOException {
    if (secret == null) {
      return Map.of();
    }
    String time = STAMP.format(Instant.now());
    var headers = new TreeMap<String, String>();
    headers.put("host", host(url));
    headers.put("x-amz-content-sha256", sha256(""));
    headers.put("x-amz-date", time);
    secret.find("sessionToken").ifPresent(token -> headers.put("x-amz-security-token", token));
    String region =
        Objects.requireNonNullElse(
            toldRegion, secret.find("region").orElse(regionOf(url.getHost())));
    String scope = String.join("/", time.substring(0, 8), region, "s3", "aws4_request");
    String signature = signature(url, headers, scope, secret.require("secretKey"));
    String names = String.join(";", headers.keySet());
    headers.remove("host");
    headers.put(
        "Authorization",
        "AWS4-HMAC-SHA256 Credential=%s/%s,SignedHeaders=%s,Signature=%s"
            .formatted(secret.require("accessKeyId"), scope, names, signature));
    return headers;
  }

  static String signature(
      URL url, SortedMap<String, String> headers, String scope, String secretKey) throws Failure {
    var request =
        new StringBuilder("GET\n" + canonicalPath(url) + "\n" + canonicalQuery(url) + "\n");
    headers.forEach((name, value) -> request.append(name).append(':').append(value).append('\n'));
    request.append('\n').append(String.join(";", headers.keySet())).append('\n').append(sha256(""));
    byte[] key = ("AWS4" + secretKey).getBytes(UTF_8);
    for (String part : scope.split("/", -1)) {
      key = hmac(key, part);
    }
    String text =
        "AWS4-HMAC-SHA256\n"
            + headers.get("x-amz-date")
            + "\n"
            + scope
            + "\n"
            + sha256(request.toString());
    return HexFormat.of().formatHex(hmac(key, text));
  }

  static String regionOf(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    Matcher aws = AWS_HOST.matcher(name);
    return aws.matches()
        ? Objects.requireNonNullElse(aws.group("region"), "us-east-1")
        : name.replaceFirst("\\..*", "");
  }

  private static String host(URL url) {
    return url.getHost()
        + (url.getPort() < 0 || url.getPort() == url.getDefaultPort() ? "" : ":" + url.getPort());
  }

  private static String canonicalPath(URL url) {
    return url.getPath().isEmpty()
        ? "/"
        : Urls.escape(Urls.unescape(url.getPath()), UNRESERVED + "/");
  }

  private static String canonicalQuery(URL url) {
    var parameters = new TreeMap<String, String>();
    for (String parameter : Objects.requireNonNullElse(url.getQuery(), "").split("&", -1)) {
      String[] parts = (parameter.contains("=") ? parameter : parameter + "=").split("=", 2);
      if (!parts[0].isEmpty()) {
        String name = Urls.escape(Urls.unescape(parts[0]), UNRESERVED);
        parameters.put(name, name + "=" + Urls.escape(Urls.unescape(parts[1]), UNRESERVED));
      }
    }
    return String.join("&", parameters.values());
  }

  private static String sha256(String text) throws Failure {
    return Digest.of("sha256", text.getBytes(UTF_8));
  }

  private static byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
