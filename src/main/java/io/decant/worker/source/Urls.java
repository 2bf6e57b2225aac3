package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.worker.status.Failure;
import java.net.IDN;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsing and showing URLs. The JDK's own messages quote a URL whole, so none is passed on. */
public final class Urls {
  private static final String IN_PATH = "-._~:/?#@!$&'()*+,;=%";
  private static final String IN_AUTHORITY = IN_PATH + "[]";
  private static final Pattern PARTS =
      Pattern.compile(
          "(?s)(?:(?<start>(?:\\p{Alpha}+:)?//(?:[^/?#]*@)?)(?<host>[^/?#]*))?(?<rest>.*)");

  private Urls() {}

  /** The URL without its user, query and fragment, any of which may be a secret. */
  public static String redact(Object url) {
    return url.toString().strip().replaceFirst("[?#].*", "").replaceFirst("//[^/]*@", "//");
  }

  static URL parse(String text) throws Failure {
    return toHttp(text, toUri(text));
  }

  /** Where a redirect leads. */
  static URL resolve(URL base, String header) throws Failure {
    String from = base.toString();
    // A header's chars are its bytes, which must reach the server as they came.
    String location = escape(header.getBytes(ISO_8859_1), IN_AUTHORITY);
    return location.startsWith("?")
        ? parse(from.replaceFirst("[?#].*", "") + location)
        : toHttp(location, toUri(from).resolve(toUri(location)));
  }

  /** Accepts what a browser would: spaces and other stray characters are escaped. */
  private static URI toUri(String text) throws Failure {
    Matcher parts = PARTS.matcher(text.strip());
    try {
      String authority =
          parts.matches() && parts.group("host") != null
              ? escape(parts.group("start"), IN_PATH)
                  + escape(asciiHost(parts.group("host")), IN_AUTHORITY)
              : "";
      String escaped = authority + escape(parts.group("rest"), IN_PATH);
      return new URI(escaped.replaceAll("%(?![0-9A-Fa-f]{2})", "%25"));
    } catch (URISyntaxException e) {
      throw invalid(text, e.getReason());
    } catch (IllegalArgumentException e) {
      throw invalid(text, "its host is malformed");
    }
  }

  private static String asciiHost(String hostAndPort) {
    int port = (hostAndPort + ":").indexOf(':');
    return IDN.toASCII(hostAndPort.substring(0, port)) + hostAndPort.substring(port);
  }

  private static URL toHttp(String text, URI uri) throws Failure {
    if (!"http".equalsIgnoreCase(uri.getScheme()) && !"https".equalsIgnoreCase(uri.getScheme())) {
      throw invalid(text, "it must start with http:// or https://");
    }
    try {
      URL url = uri.toURL();
      if (url.getHost().isEmpty() || url.getPort() > 65535) {
        throw invalid(text, "it has no host, or a port out of range");
      }
      return url;
    } catch (MalformedURLException | IllegalArgumentException e) {
      throw invalid(text, "its host or port is malformed");
    }
  }

  static Failure invalid(String url, String why) {
    return Failure.permanent("InvalidSource", redact(url) + " is not a valid source: " + why);
  }

  static String origin(URL url) {
    return url.getProtocol() + "://" + url.getHost().toLowerCase(Locale.ROOT) + ":" + port(url);
  }

  static int port(URL url) {
    return url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
  }

  /** Percent-encodes all but letters, digits and the characters in {@code kept}. */
  static String escape(String text, String kept) {
    return escape(text.getBytes(UTF_8), kept);
  }

  private static String escape(byte[] text, String kept) {
    var escaped = new StringBuilder();
    for (byte each : text) {
      if (each > 0 && (Character.isLetterOrDigit(each) || kept.indexOf(each) >= 0)) {
        escaped.append((char) each);
      } else {
        escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(each));
      }
    }
    return escaped.toString();
  }

  static String unescape(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
