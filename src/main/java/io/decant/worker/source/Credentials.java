package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.worker.status.Failure;
import java.io.IOException;
import java.net.URL;
import java.util.Base64;
import java.util.Map;

/** Proof of identity for one origin. It is never sent to another. */
interface Credentials {
  Credentials NONE = _ -> Map.of();

  /** The headers for one GET of this URL. */
  Map<String, String> headers(URL url) throws IOException;

  /** Hears of a refusal, and says whether the same request is worth repeating at once. */
  default boolean renew(Response refusal) throws IOException {
    return false;
  }

  /** Where the resource is now, if a refusal has shown that its service keeps it elsewhere. */
  default URL locate(URL given) throws Failure {
    return given;
  }

  static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** From the {@code user:password} of a URL. */
  static String basic(String userInfo) {
    String[] parts = userInfo.split(":", 2);
    return basic(Urls.unescape(parts[0]), parts.length > 1 ? Urls.unescape(parts[1]) : "");
  }

  static String basic(Mounted secret) throws IOException {
    return basic(secret.require("accessKeyId"), secret.require("secretKey"));
  }
}
