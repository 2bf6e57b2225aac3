package io.decant.worker.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Json;
import java.io.IOException;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A registry and a Google Cloud Storage, as their specifications describe them. */
public final class Stores {
  private Stores() {}

  public static String sha256(byte[] bytes) {
    try {
      return "sha256:"
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (GeneralSecurityException impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** Serves any repository to a token that its own service gives to {@code user:secret}. */
  public static final class Registry implements ImageServer.Handler {
    public static final String LOGIN =
        Base64.getEncoder().encodeToString("user:secret".getBytes(UTF_8));

    private final Map<String, byte[]> content = new ConcurrentHashMap<>();
    private final ImageServer server;

    public Registry(ImageServer server) {
      this.server = server;
    }

    /** Blobs and manifests by digest, and manifests by tag. */
    public Map<String, byte[]> content() {
      return content;
    }

    /** Stores an image under a tag, and returns its descriptor's fields. */
    public String image(String tag, String config, byte[]... layers) {
      String manifest =
          """
          {"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json", "config": {%s}, "layers": [%s]}
          """
              .formatted(
                  store("config.v1+json", config.getBytes(UTF_8)),
                  Stream.of(layers)
                      .map(layer -> "{" + store("layer.v1.tar+gzip", layer) + "}")
                      .collect(Collectors.joining(",")));
      content.put(tag, manifest.getBytes(UTF_8));
      return store("manifest.v1+json", manifest.getBytes(UTF_8));
    }

    /** Stores files as {@code oras push} does: each is a layer, though its type says tar. */
    public void artifact(String tag, WorkerFixture fixture, String... files) {

      String manifest =
          "{\"schemaVersion\": 2, \"config\": {%s}, \"layers\": [%s]}"
              .formatted(
                  store("empty.v1+json", "{}".getBytes(UTF_8)),
                  Stream.of(files)
                      .map(
                          file ->
                              "{%s, \"annotations\": {\"org.opencontainers.image.title\": \"%s\"}}"
                                  .formatted(store("layer.v1.tar", fixture.read(file)), file))
                      .collect(Collectors.joining(",")));
      content.put(tag, manifest.getBytes(UTF_8));
    }

    private String store(String type, byte[] bytes) {
      content.put(sha256(bytes), bytes);
      return "\"mediaType\": \"application/vnd.oci.image.%s\", \"digest\": \"%s\", \"size\": %d"
          .formatted(type, sha256(bytes), bytes.length);
    }

    @Override
    public void handle(ImageServer.Exchange exchange) throws IOException {
      String authorization = exchange.header("Authorization");
      byte[] found = content.get(exchange.target().replaceFirst(".*/", ""));
      if (exchange.target().matches("/token\\?scope=repository:.+:pull&service=test")) {
        boolean known = authorization.equals("Basic " + LOGIN);
        exchange.reply(known ? 200 : 401, known ? "{\"token\": \"granted\"}" : "");
      } else if (!authorization.equals("Bearer granted")) {
        exchange.reply(
            401,
            "",
            "WWW-Authenticate: Bearer realm=\"%s\",service=\"test\""
                .formatted(server.url("/token")));
      } else if (found == null) {
        exchange.reply(404, "");
      } else if (exchange.header("Range").isEmpty()) {
        exchange.reply(200, found);
      } else {
        exchange.file(found);
      }
    }
  }

  /** Exchanges a service account's signed JWT for a token, and serves one object to that token. */
  public static final class Gcs implements ImageServer.Handler {
    private static final String EMAIL = "reader@project.iam.gserviceaccount.com";

    private final KeyPair keys;
    private final ImageServer server;
    private final byte[] object;
    private final AtomicInteger generation = new AtomicInteger();

    private record Header(String alg, String typ) {}

    private record Claims(String iss, String scope, String aud, long iat, long exp) {}

    public Gcs(ImageServer server, byte[] object) throws GeneralSecurityException {
      var generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      this.keys = generator.generateKeyPair();
      this.server = server;
      this.object = object.clone();
    }

    /** The content of {@code credentials.json}. */
    public String account() {
      String pem =
          "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
              .formatted(Base64.getMimeEncoder().encodeToString(keys.getPrivate().getEncoded()));
      return Json.write(
          Map.of(
              "type",
              "service_account",
              "client_email",
              EMAIL,
              "private_key",
              pem,
              "token_uri",
              server.url("/token")));
    }

    public void expireTokens() {
      generation.incrementAndGet();
    }

    @Override
    public void handle(ImageServer.Exchange exchange) throws IOException, GeneralSecurityException {
      if (exchange.method().equals("POST")) {
        boolean valid =
            isValid(URLDecoder.decode(exchange.body(), UTF_8))
                && exchange.header("Content-Type").startsWith("application/x-www-form-urlencoded");
        exchange.reply(
            valid ? 200 : 400,
            valid
                ? "{\"access_token\": \"t" + generation + "\", \"expires_in\": 3599}"
                : "{\"error\": \"invalid_grant\"}");
      } else if (exchange.header("Authorization").equals("Bearer t" + generation)) {
        exchange.file(object);
      } else {
        exchange.reply(401, "");
      }
    }

    private boolean isValid(String form) throws GeneralSecurityException {
      String[] jwt =
          form.replace("grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion=", "")
              .split("\\.", 3);
      Base64.Decoder base64 = Base64.getUrlDecoder();
      Signature rsa = Signature.getInstance("SHA256withRSA");
      rsa.initVerify(keys.getPublic());
      rsa.update((jwt[0] + "." + jwt[1]).getBytes(UTF_8));
      Claims claims = Json.read(new String(base64.decode(jwt[1]), UTF_8), Claims.class);
      return rsa.verify(base64.decode(jwt[2]))
          && Json.read(new String(base64.decode(jwt[0]), UTF_8), Header.class)
              .equals(new Header("RS256", "JWT"))
          && claims.iss().equals(EMAIL)
          && claims.aud().equals(server.url("/token"))
          && claims.scope().startsWith("https://www.googleapis.com/auth/devstorage.")
          && claims.exp() > Instant.now().getEpochSecond()
          && claims.exp() - claims.iat() <= 3600;
    }
  }
}
