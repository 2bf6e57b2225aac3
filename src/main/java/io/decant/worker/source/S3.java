package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.worker.io.Digest;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Signs GETs with AWS Signature Version 4. The SDK's signer would bring a dozen libraries into a
 * program that must start in a fraction of a second. The Secret is read again for each request.
 */
record S3(Mounted secret, Clock clock) implements Credentials {
  private static final Pattern AWS_HOST =
      Pattern.compile(
          "(?:.*\\.)?s3(?:-fips)?(?:\\.dualstack)?(?:[.-]([a-z]+(?:-[a-z]+)+-\\d+))?\\.amazonaws\\.com(?:\\.cn)?");
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final String UNRESERVED = "-._~";

  /** The URL is {@code http(s)://host/bucket/key}; {@code s3://} stands for {@code https://}. */
  static Http.Request request(ImageSource source) throws Failure {
    URL given = Urls.parse(source.url().strip().replaceFirst("(?i)^s3://", "https://"));
    if (source.credentialsDir() == null) {
      return new Http.Request(given, Map.of(), Credentials.NONE);
    }
    String query = given.getQuery() == null ? "" : "?" + canonicalQuery(given);
    URL url = Urls.parse(given.getProtocol() + "://" + host(given) + canonicalPath(given) + query);
    return new Http.Request(
        url, Map.of(), new S3(new Mounted(source.credentialsDir()), Clock.systemUTC()));
  }

  @Override
  public Map<String, String> headers(URL url) throws IOException {
    String time = STAMP.format(clock.instant());
    var headers = new TreeMap<String, String>();
    headers.put("host", host(url));
    headers.put("x-amz-content-sha256", sha256(""));
    headers.put("x-amz-date", time);
    secret.find("sessionToken").ifPresent(token -> headers.put("x-amz-security-token", token));
    String region = secret.find("region").orElseGet(() -> regionOf(url.getHost()));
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
        ? Objects.requireNonNullElse(aws.group(1), "us-east-1")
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
