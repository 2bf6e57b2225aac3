package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import java.io.IOException;
import java.net.URL;
import java.util.Map;

/** Reads a small text that is published with an image, such as a list of checksums. */
public final class Companion {
  private static final int LARGEST = 1 << 20;

  private Companion() {}

  /** The image's credentials go along only to the image's own origin. */
  public static String read(
      String address, ImageSource image, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    URL url = Urls.parse(address);
    boolean beside = Urls.origin(url).equals(Urls.origin(Urls.parse(image.url())));
    var request = new Http.Request(url, Map.of(), beside ? new Headers(image) : Credentials.NONE);
    return new String(new Http(image, retryPolicy, progress).document(request, LARGEST), UTF_8);
  }

  /** A URL's path as such a text would spell it. */
  public static String path(String address) throws IOException {
    return Urls.unescape(Urls.parse(address).getPath());
  }
}
