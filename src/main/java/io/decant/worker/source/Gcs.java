package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Json;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

/** Google Cloud Storage's XML API, with a token that a service account's key is exchanged for. */
final class Gcs implements Credentials {
  private static final String ENDPOINT = "https://storage.googleapis.com/";
  private static final String KEY = "credentials.json";
  private static final String SCOPE = "https://www.googleapis.com/auth/devstorage.read_only";
  private static final long ASSERTION_SECONDS = 3600;

  private final Http http;
  private final Mounted secret;
  private @Nullable String token;

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  private record Account(
      String type,
      String clientEmail,
      String privateKey,
      String tokenUri,
      @Nullable String privateKeyId) {}

  private record Claims(String iss, String scope, String aud, long iat, long exp) {}

  private record JwtHeader(String alg, String typ, @Nullable String kid) {}

  private Gcs(Http http, Mounted secret) {
    this.http = http;
    this.secret = secret;
  }

  static Http.Request request(ImageSource source, Http http) throws Failure {
    String directory = source.credentialsDir();
    return new Http.Request(
        url(source.url()),
        Map.of(),
        directory == null ? Credentials.NONE : new Gcs(http, new Mounted(directory)));
  }

  /** The object's name in a {@code gs://} URL is literal, with no escapes and no query. */
  static URL url(String given) throws Failure {
    String text = given.strip();
    return Urls.parse(
        text.regionMatches(true, 0, "gs://", 0, 5)
            ? ENDPOINT + Urls.escape(text.substring(5), "-._~/")
            : text.replaceFirst("(?i)^https://storage\\.cloud\\.google\\.com/", ENDPOINT));
  }

  @Override
  public synchronized Map<String, String> headers(URL url) throws IOException {
    if (token == null) {
      Account account = account();
      String form =
          "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&assertion="
              + assertion(account);
      token =
          Tokens.fetch(
              http,
              new Http.Request(Urls.parse(account.tokenUri()), Map.of(), Credentials.NONE, form));
    }
    return Map.of("Authorization", "Bearer " + token);
  }

  @Override
  public synchronized boolean renew(Response refusal) {
    if (refusal.status() != 401) {
      return false;
    }
    token = null;
    return true;
  }

  /** Other kinds of credentials would have the worker read files or ask a metadata service. */
  private Account account() throws IOException {
    try {
      Account account = Json.read(secret.require(KEY), Account.class);
      if (account.type().equals("service_account")) {
        return account;
      }
    } catch (IllegalArgumentException otherKind) {
      // The same advice serves both.
    }
    throw Mounted.unusable("must hold a service account's JSON key in " + KEY);
  }

  private static String assertion(Account account) throws Failure {
    long now = Instant.now().getEpochSecond();
    var claims =
        new Claims(account.clientEmail(), SCOPE, account.tokenUri(), now, now + ASSERTION_SECONDS);
    String signed =
        encode(Json.write(new JwtHeader("RS256", "JWT", account.privateKeyId())).getBytes(UTF_8))
            + "."
            + encode(Json.write(claims).getBytes(UTF_8));
    try {
      byte[] key =
          Base64.getMimeDecoder().decode(account.privateKey().replaceAll("-----[A-Z ]+-----", ""));
      Signature rsa = Signature.getInstance("SHA256withRSA");
      rsa.initSign(KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(key)));
      rsa.update(signed.getBytes(UTF_8));
      return signed + "." + encode(rsa.sign());
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw Mounted.unusable("holds a private_key that is not an RSA key in PKCS #8 form");
    }
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
