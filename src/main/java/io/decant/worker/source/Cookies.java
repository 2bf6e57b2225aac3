package io.decant.worker.source;

import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.URL;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What servers set along a chain of redirects, for as long as one job lasts. */
final class Cookies {
  private @Nullable CookieManager jar;

  synchronized void store(Response response) throws IOException {
    if (response.header("Set-Cookie").isEmpty()) {
      return;
    }
    if (jar == null) {
      jar = new CookieManager();
    }
    jar.put(URI.create(response.url().toString()), response.connection().getHeaderFields());
  }

  /** As {@code name=value}. The JDK's own header is in an obsolete form that servers misread. */
  synchronized List<String> forUrl(URL url) {
    if (jar == null) {
      return List.of();
    }
    return jar.getCookieStore().get(URI.create(url.toString())).stream()
        .filter(cookie -> (url.getPath() + "/").startsWith(cookie.getPath()))
        .map(cookie -> cookie.getName() + "=" + cookie.getValue())
        .toList();
  }
}
