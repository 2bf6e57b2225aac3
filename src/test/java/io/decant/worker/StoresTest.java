package io.decant.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource.Kind;
import io.decant.worker.source.Origin;
import io.decant.worker.status.Progress;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Stores;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** S3, GCS and registries, in the ways that a real server cannot be made to behave. */
class StoresTest {
  @TempDir Path folder;
  private WorkerFixture fixture;
  private Path disk;
  private ImageServer server;
  private Stores.Registry registry;

  @BeforeEach
  void start() throws IOException {
    fixture = new WorkerFixture(folder);
    disk = fixture.disk("raw", 1);
    server = new ImageServer();
    registry = new Stores.Registry(server);
    server.answer(registry);
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  @Test
  void aSessionTokenThatRotatesMidTransferIsReadAgain() {
    String secret =
        fixture.mount("s3", "accessKeyId", "id", "secretKey", "key", "sessionToken", "first\n");
    server.answer(
        exchange -> {
          String token = exchange.header("x-amz-security-token");
          if (exchange.start() == 0 && token.equals("first")) {
            exchange.fileUpTo(fixture.read("raw"), WorkerFixture.MIB);
          } else if (token.equals("second")
              && exchange.header("Authorization").contains(";x-amz-security-token,")) {
            exchange.file(fixture.read("raw"));
          } else {
            fixture.mount("s3", "sessionToken", "second");
            exchange.reply(400, "<Error><Code>ExpiredToken</Code></Error>");
          }
        });
    fixture
        .load(new ImageSourceBuilder(Kind.S3, server.url("/bucket/key")).credentials(secret))
        .holds(disk);
    assertThat(server.requests())
        .extracting(ImageServer.Exchange::start)
        .containsExactly(0, WorkerFixture.MIB, WorkerFixture.MIB);
  }

  @Test
  void storesAreAskedAnonymouslyWithoutASecret() {
    server.answer(exchange -> exchange.file(fixture.read("raw")));
    fixture.load(new ImageSourceBuilder(Kind.S3, server.url("/bucket/key"))).holds(disk);
    fixture.load(new ImageSourceBuilder(Kind.GCS, server.url("/bucket/key"))).holds(disk);
    assertThat(server.requests())
        .extracting(each -> each.header("Authorization"))
        .containsExactly("", "");
  }

  @Test
  void aServiceAccountsTokenIsRenewedWhenItExpires() throws GeneralSecurityException {
    var gcs = new Stores.Gcs(server, fixture.read("raw"));
    server.answer(
        exchange -> {
          if (server.requests().size() == 2) {
            gcs.expireTokens();
            exchange.fileUpTo(fixture.read("raw"), WorkerFixture.MIB);
          } else {
            gcs.handle(exchange);
          }
        });
    ImageSourceBuilder object = new ImageSourceBuilder(Kind.GCS, server.url("/bucket/key"));
    fixture
        .load(object.credentials(fixture.mount("gcs", "credentials.json", gcs.account())))
        .holds(disk);
    assertThat(server.requests())
        .extracting(ImageServer.Exchange::method)
        .containsExactly("POST", "GET", "GET", "POST", "GET");

    fixture.mount(
        "gcs", "credentials.json", gcs.account().replace("service_account", "external_account"));
    fixture.load(object).willRetry("InvalidCredentials", "service account");
    assertThat(server.requests()).hasSize(5);
  }

  private byte[] layer(String script) {
    fixture.sh(
        "rm -rf root; mkdir -p root/disk; cd root; "
            + script
            + "; tar --sort=name -czf ../layer .");
    return fixture.read("layer");
  }

  private ImageSourceBuilder image(String reference) {
    String config =
        "{\"auths\": {\"other.example\": {\"auth\": \"bm86bm8=\"}, \"https://%s/v1/\": {\"auth\": \"%s\"}}}"
            .formatted(server.host(), Stores.Registry.LOGIN);
    return new ImageSourceBuilder(
            Kind.REGISTRY, "docker://" + server.host() + "/disks/os" + reference)
        .insecure()
        .credentials(fixture.mount("pull", ".dockerconfigjson", config));
  }

  @Test
  void theFirstFileUnderDiskIsTakenWithItsLabels() throws IOException {
    registry.image(
        "latest",
        "{\"config\": {\"Env\": [\"INSTANCETYPE_KUBEVIRT_IO_DEFAULT_PREFERENCE=fedora\"], \"Labels\": null}}",
        layer("cp ../raw elsewhere; touch disk/.wh.old; ln -s ../elsewhere disk/link"),
        layer("qemu-img convert -c -O qcow2 ../raw disk/a; echo no >disk/b"));
    WorkerFixture.Result result = fixture.load(image(""));
    result.holds(disk);
    assertThat(result.report().labels())
        .isEqualTo(Map.of("instancetype.kubevirt.io/default-preference", "fedora"));
    String digest = Stores.sha256(registry.content().get("latest"));
    assertThat(Origin.revision(image("").build(), WorkerFixture.HASTY, new Progress()))
        .isEqualTo(digest);
    fixture.load(image("@" + digest)).holds(disk);
  }

  /** The base has {@code /disk/old}, which holds other bytes than {@code raw}. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = " :: ",
      textBlock =
          """
      cp ../raw disk/old :: true :: raw
      cp ../raw disk/new; touch disk/.wh.old :: true :: raw
      cp ../raw disk/new :: echo read me >disk/README :: raw
      cp ../raw disk/new :: touch disk/.wh.new :: old
      cp ../raw disk/new :: mkdir disk/new :: old
      mkdir disk/sub; cp ../raw disk/sub/new :: touch disk/.wh.sub :: old
      mkdir disk/sub; cp ../raw disk/sub/new :: mkdir disk/sub; touch disk/sub/.wh..wh..opq :: old
      touch disk/.wh..wh..opq; cp ../raw disk/new :: true :: raw
      true :: touch disk/.wh.old :: no file in /disk
      true :: touch disk/.wh..wh..opq :: no file in /disk
      true :: touch .wh..wh..opq :: no file in /disk
      true :: rmdir disk; touch .wh.disk :: no file in /disk
      true :: rmdir disk; ln -s elsewhere disk :: no file in /disk
      true :: echo text >disk/old :: no file in /disk
      true :: cp ../raw a; ln a disk/new :: a link
      true :: qemu-img convert -O qed ../raw disk/new; truncate -s 2M disk/new :: QED
      """)
  void upperLayersReplaceAndHideWhatIsBelow(String middle, String top, String expected) {
    fixture.disk("old", 2);
    registry.image("latest", "{}", layer("cp ../old disk/"), layer(middle), layer(top));
    if (expected.matches("raw|old")) {
      fixture.load(image("")).holds(fixture.path(expected));
    } else {
      fixture.load(image("")).failed("UnsupportedFormat", expected);
    }
  }

  @Test
  void anArtifactsFileIsTheDiskItself() {
    Path other = fixture.disk("other", 2);
    fixture.sh("zstd -q raw; echo read me >README");
    registry.artifact("one", fixture, "raw");
    registry.artifact("two", fixture, "README", "raw.zst");
    registry.artifact("three", fixture, "README", "raw", "other");
    fixture.load(image(":one")).holds(disk);
    fixture.load(image(":two")).holds(disk);
    fixture.load(image(":three")).failed("SeveralDisks", "raw, other");
    fixture.load(image(":three").member("other")).holds(other);
    registry.content().put(Stores.sha256(fixture.read("raw")), fixture.read("other"));
    fixture.load(image(":one")).failed("ChecksumError");
  }

  private String index(String tag, String... entries) {
    byte[] index = ("{\"manifests\": [" + String.join(",", entries) + "]}").getBytes(UTF_8);
    registry.content().put(tag, index);
    registry.content().put(Stores.sha256(index), index);
    return "{\"digest\": \"" + Stores.sha256(index) + "\"}";
  }

  @Test
  void indexesMayBeNested() {
    Path arm = fixture.disk("arm", 2);
    String entry = "{%s, \"platform\": {\"architecture\": \"%s\"}}";
    index(
        "latest",
        index("x", entry.formatted(registry.image("r", "{}", layer("cp ../raw disk/")), "x86_64")),
        index(
            "y",
            index(
                "z",
                entry.formatted(registry.image("a", "{}", layer("cp ../arm disk/")), "aarch64"))));
    fixture.load(image("").architecture("amd64")).holds(disk);
    fixture.load(image("").architecture("arm64")).holds(arm);
    fixture.load(image("").architecture("s390x")).failed("PlatformNotFound", "amd64, arm64");
  }

  @Test
  void aPublicImageNeedsNoLoginAndAnyLineMayChallenge() {
    registry.image("latest", "{}", layer("cp ../raw disk/"));
    server.answer(
        exchange -> {
          if (exchange.target().startsWith("/token")) {
            exchange.reply(
                exchange.header("Authorization").isEmpty() ? 200 : 401, "{\"token\": \"granted\"}");
          } else if (exchange.header("Authorization").isEmpty()) {
            exchange.reply(
                401,
                "",
                "WWW-Authenticate: Negotiate",
                "www-authenticate: Bearer realm=\"" + server.url("/token") + "\"",
                "WWW-Authenticate: Basic realm=\"registry\"");
          } else {
            registry.handle(exchange);
          }
        });
    String elsewhere = "{\"auths\": {\"other.example\": {\"auth\": \"bm86bm8=\"}}}";
    fixture
        .load(image("").credentials(fixture.mount("other", ".dockerconfigjson", elsewhere)))
        .holds(disk);
  }

  @Test
  void anIndexGivesTheArchitectureAskedFor() {
    Path arm = fixture.disk("arm", 2);
    String entry = "{%s, \"platform\": {\"architecture\": \"%s\", \"os\": \"%s\"}}";
    String index =
        String.join(
            ",",
            entry.formatted(registry.image("t", "{}"), "unknown", "unknown"),
            entry.formatted(
                registry.image("x", "{\"architecture\": \"amd64\"}", layer("cp ../raw disk/")),
                "amd64",
                "linux"),
            entry.formatted(registry.image("a", "{}", layer("cp ../arm disk/")), "arm64", "linux"));
    registry.content().put("all", ("{\"manifests\": [" + index + "]}").getBytes(UTF_8));
    fixture.load(image(":all").architecture("arm64")).holds(arm);
    fixture.load(image(":all")).holds(System.getProperty("os.arch").equals("amd64") ? disk : arm);
    fixture
        .load(image(":all").architecture("s390x"))
        .failed("PlatformNotFound", "only for: amd64, arm64");
    fixture.load(image(":x").architecture("arm64")).failed("PlatformNotFound", "only for: amd64");
  }

  @Test
  void whateverDoesNotMatchItsDigestIsRefused() {
    byte[] layer = layer("cp ../raw disk/");
    registry.image("latest", "{}", layer);
    registry.content().put(Stores.sha256(layer), layer("cp ../raw disk/other"));
    fixture.load(image("")).failed("ChecksumError", Stores.sha256(layer));
    String digest = Stores.sha256(registry.content().get("latest"));
    registry.content().put(digest, "{}".getBytes(UTF_8));
    fixture.load(image("@" + digest)).failed("ChecksumError", digest);
  }

  @Test
  void otherImagesAndWrongLoginsAreNamed() {
    registry.image("app", "{}", layer("touch program"));
    registry.image("bootc", "{\"config\": {\"Labels\": {\"containers.bootc\": \"1\"}}}");
    fixture.load(image(":app")).failed("UnsupportedFormat", "no file in /disk");
    fixture.load(image(":bootc")).failed("UnsupportedFormat", "bootc image");
    fixture.load(image(":none")).willRetry("HttpError", "404");
    fixture.load(image(":app").credentials(null)).willRetry("HttpError", "401");
    fixture
        .load(image(":app").credentials(fixture.mount("empty", ".dockerconfigjson", "{}")))
        .willRetry("InvalidCredentials", server.host());
    fixture
        .load(new ImageSourceBuilder(Kind.REGISTRY, "docker://" + server.host() + "/os"))
        .willRetry("NetworkError", "https://");
  }
}
