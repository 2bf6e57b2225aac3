package io.decant.worker.source;

import com.fasterxml.jackson.annotation.JsonAlias;
import io.decant.protocol.Json;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Bearer tokens from an OAuth 2 or registry token service. */
final class Tokens {
  private static final int MAX_BYTES = 1 << 20;

  private record Grant(
      @Nullable String token, @JsonAlias("access_token") @Nullable String accessToken) {}

  private Tokens() {}

  static String fetch(Http http, Http.Request request) throws IOException {
    String text = new String(http.document(request, MAX_BYTES), StandardCharsets.UTF_8);
    try {
      Grant grant = Json.read(text, Grant.class);
      String token =
          grant.accessToken() == null || grant.accessToken().isEmpty()
              ? grant.token()
              : grant.accessToken();
      if (token != null) {
        return token;
      }
    } catch (IllegalArgumentException notJson) {
      // The answer may hold a secret, so it is not shown.
    }
    throw Failure.retry("HttpError", Urls.redact(request.url()) + " answered without a token");
  }
}
