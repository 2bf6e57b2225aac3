package io.decant.worker.source;

import io.decant.protocol.ImageSource;
import io.decant.worker.status.Failure;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URL;
import java.util.Locale;
import java.util.Optional;

/** Chooses a proxy for a URL, by the usual rules of {@code no_proxy}. */
final class Proxies {
  private Proxies() {}

  static Optional<URL> choose(ImageSource.Proxy settings, URL url) throws Failure {
    String proxy = url.getProtocol().equals("https") ? settings.https() : settings.http();
    if (proxy == null || proxy.isBlank()) {
      return Optional.empty();
    }
    String exceptions = settings.noProxy() == null ? "" : settings.noProxy();
    for (String entry : exceptions.toLowerCase(Locale.ROOT).split("[,\\s]+", -1)) {
      if (!entry.isEmpty() && matches(entry, url)) {
        return Optional.empty();
      }
    }
    return Optional.of(Urls.parse(proxy.contains("://") ? proxy : "http://" + proxy.strip()));
  }

  private static boolean matches(String entry, URL url) {
    String host = url.getHost().toLowerCase(Locale.ROOT);
    if (entry.contains("/")) {
      return isInNetwork(host, entry);
    }
    String name = entry.replaceFirst("^\\*?\\.", "");
    String withPort = host + ":" + Urls.port(url);
    return entry.equals("*")
        || host.equals(name)
        || host.equals("[" + name + "]")
        || host.endsWith("." + name)
        || withPort.equals(name)
        || withPort.endsWith("." + name);
  }

  /** A host name is not resolved, so only an address can match. */
  private static boolean isInNetwork(String host, String network) {
    try {
      String[] parts = network.split("/", 2);
      byte[] address = InetAddress.ofLiteral(host).getAddress();
      byte[] base = InetAddress.ofLiteral(parts[0]).getAddress();
      int hostBits = base.length * 8 - Integer.parseInt(parts[1]);
      return address.length == base.length
          && new BigInteger(1, address).xor(new BigInteger(1, base)).bitLength() <= hostBits;
    } catch (IllegalArgumentException notAnAddress) {
      return false;
    }
  }
}
