package io.decant.e2e;

import static io.decant.e2e.support.Sandbox.may;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.Serialization;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Browser;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import tools.jackson.databind.JsonNode;

/** What an operator sees of real transfers: API, dry run, page, metrics and log. */
@OnCluster
class StatusClusterTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private final ControllerHttp http = new ControllerHttp();
  private final Sandbox sandbox;
  private final Sandbox.User tenant;

  StatusClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
    this.tenant = sandbox.user("tenant", may("", "persistentvolumeclaims", "list"));
  }

  @AfterEach
  void close() throws IOException {
    http.close();
  }

  @Test
  void aTenantIsToldOfNoOtherNamespace(Sandbox other) {
    other
        .claim("secret")
        .annotate(Annotations.CLONE_REQUEST, other.namespace() + "/absent")
        .create()
        .awaitAnnotation(Annotations.STATE, "Waiting");
    sandbox
        .claim("mine")
        .annotate(Annotations.CLONE_REQUEST, sandbox.namespace() + "/absent")
        .create()
        .awaitAnnotation(Annotations.STATE, "Waiting");

    Await.asserted(
        () ->
            assertThat(get("transfers").at("/items/0/waitingFor").asString(""))
                .isEqualTo("CloneWithoutSource"));
    assertThat(get("transfers").path("total").asInt()).isEqualTo(1);
    assertThat(get("transfers").at("/states/Waiting").asInt()).isEqualTo(1);
    assertThat(get("status").path("transfers")).hasSize(1);
    for (String hidden : List.of(other.namespace(), "no-such-namespace")) {
      for (String route :
          List.of(
              "transfers?namespace=%s",
              "transfers/%s/secret",
              "dry-run?source=%s/secret",
              "dry-run?source=%s/absent&namespace=" + sandbox.namespace(),
              "dry-run?namespace=%s&source=" + sandbox.namespace() + "/mine")) {
        assertProblem(
            route.formatted(hidden),
            tenant.token(),
            403,
            "You may not list the claims of namespace " + hidden + ".");
      }
    }
    assertProblem("pools", tenant.token(), 403, "may list nodes");
    for (String route :
        List.of("status", "transfers", "transfers/a/b", "dry-run?source=a/b", "pools")) {
      assertProblem(route, "", 401, "bearer token");
      assertProblem(route, "not-a-token", 401, "bearer token");
    }
    assertProblem("transfers/" + sandbox.namespace() + "/absent", tenant.token(), 404, "absent");
    assertProblem(
        "transfers?limit=1001", tenant.token(), 400, "limit must be a whole number from 1 to 1000");
    assertProblem("transfers?after=%25", tenant.token(), 400, "after must be");
    assertProblem("transfers?stat=Failed", tenant.token(), 400, "no parameter stat");
    assertProblem("dry-run?source=mine", tenant.token(), 400, "source must be");
    assertProblem(
        "dry-run?size=big&source=" + sandbox.namespace() + "/mine",
        tenant.token(),
        400,
        "size must be");
    assertProblem("nothing", tenant.token(), 404, "openapi.yaml");
    assertThat(http.get("/openapi.yaml", "").body()).startsWith("openapi:");
  }

  @Test
  void aDataVolumeIsListedBeforeItHasAClaim() {
    Dv.create(
        sandbox,
        "classless",
        Dv.fromUrl("http://127.0.0.1/os.img?signature=hidden") + Dv.storage("absent", "1Gi"));
    Dv.create(
        sandbox,
        "early",
        "sourceRef: {kind: DataSource, name: later}, " + Dv.storage("decant-local", ""));

    Await.asserted(
        () ->
            assertThat(
                    get("transfers?order=urgency")
                        .path("items")
                        .valueStream()
                        .map(
                            item ->
                                Stream.of("name", "state", "waitingFor", "source")
                                    .map(field -> item.path(field).asString(""))
                                    .toList()))
                .containsExactly(
                    List.of("classless", "Error", "ErrClaimNotValid", "http://127.0.0.1/os.img"),
                    List.of(
                        "early",
                        "Waiting",
                        "NotFound",
                        "DataSource " + sandbox.namespace() + "/later")));
    assertThat(get("transfers/" + sandbox.namespace() + "/classless").path("message").asString())
        .contains("storage class absent");
    assertThat(get("status").path("transfers")).isEmpty();
  }

  @Test
  void aCloneDoesWhatItsDryRunSaidAndEverySurfaceShowsIt(@TempDir Path folder) throws IOException {
    sandbox.claim("golden").on(Cluster.nodeA()).create().awaitBound();
    String dryRun = "dry-run?source=" + sandbox.namespace() + "/golden";
    JsonNode forecast =
        Await.until(
            "a plan",
            () -> get(dryRun + "&node=" + Cluster.nodeA()),
            answer -> answer.has("strategy"));
    assertThat(forecast.path("state").asString()).isEqualTo("Ready");
    assertThat(get(dryRun).path("reason").asString()).isEqualTo("WaitForFirstConsumer");
    assertProblem(dryRun + "&node=absent", tenant.token(), 400, "There is no node absent.");
    String viewer =
        Cluster.admin()
            .serviceAccounts()
            .inNamespace(Cluster.NAMESPACE)
            .withName("decant-viewer")
            .tokenRequest()
            .getStatus()
            .getToken();
    assertProblem(dryRun + "&namespace=absent", viewer, 400, "There is no namespace absent.");
    assertProblem(dryRun + "-absent", tenant.token(), 404, "A real clone would wait");
    assertThat(get("user").toString())
        .contains(sandbox.namespace() + ":tenant", "\"allNamespaces\":false");
    assertThat(get(dryRun + "&size=61Mi").path("reason").asString())
        .isEqualTo("CloneValidationFailed");
    assertThat(get(dryRun + "&diskSize=61Mi&node=" + Cluster.nodeA()).path("state").asString())
        .isEqualTo("Ready");
    JsonNode elsewhere = get(dryRun + "&node=" + Cluster.nodeB());
    assertThat(elsewhere.path("strategy").asString()).isEqualTo("copy");
    assertThat(elsewhere.at("/ruledOut/0/reason").asString()).isEqualTo("IncompatibleTopology");
    assertThat(
            Cluster.admin()
                .persistentVolumeClaims()
                .inNamespace(sandbox.namespace())
                .list()
                .getItems())
        .hasSize(1);

    sandbox.create(
        """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: VolumeCloneSource
        metadata: {name: golden}
        spec: {source: {kind: PersistentVolumeClaim, name: golden}}
        """);
    Transfers.follow(
        sandbox
            .claim("copy")
            .on(Cluster.nodeA())
            .edit(
                claim ->
                    claim
                        .getSpec()
                        .setDataSourceRef(
                            new TypedObjectReference(
                                Cdi.GROUP, "VolumeCloneSource", "golden", null)))
            .create());
    JsonNode done =
        Await.until(
            "success",
            () -> get("transfers/" + sandbox.namespace() + "/copy"),
            now -> now.path("state").asString().equals("Succeeded"));
    assertThat(done.path("strategy")).isEqualTo(forecast.path("strategy"));
    assertThat(done.path("strategyReason")).isEqualTo(forecast.path("strategyReason"));
    assertThat(
            done.path("phases")
                .valueStream()
                .map(phase -> phase.path("name").asString())
                .filter(name -> !name.equals("Pending")))
        .contains("Rebind")
        .isSubsetOf(forecast.path("phases").valueStream().map(JsonNode::asString).toList());

    Transfers.importing(sandbox.claim("odd"), "http://127.0.0.1/never-fetched")
        .annotate(Annotations.CONTENT_TYPE, MARKUP)
        .create();
    showsOnThePage();
    showsInTheMetrics(folder);
    showsInTheLog();
  }

  private void showsOnThePage() throws IOException {
    var command =
        new ProcessBuilder("scripts/status-page").redirectError(ProcessBuilder.Redirect.INHERIT);
    command.environment().keySet().removeAll(Set.of("DISPLAY", "WAYLAND_DISPLAY"));
    Process opener = command.start();
    try (var browser = new Browser(opener.inputReader(UTF_8).readLine().replaceFirst(".* ", ""))) {
      browser.awaitText("#pools", Cluster.nodeA() + " / default");
      assertThat(browser.driver().getCurrentUrl()).doesNotContain("token");
      browser.press("/", sandbox.namespace());
      browser.awaitText("#range", "2 of 2");
      browser.awaitText(".why", MARKUP);
      browser.awaitText("#user", "decant-viewer");
      browser.find("[name=source]").sendKeys(sandbox.namespace() + "/golden");
      browser.find("[name=storageClass]").sendKeys("decant-image", Keys.ENTER);
      browser.awaitText("#forecast", "Give the target the source's storage class, decant-local.");
      assertThat(browser.complaints()).isEmpty();
      browser.screenshot("cluster");
    } finally {
      opener.descendants().forEach(ProcessHandle::destroy);
      opener.destroy();
    }
  }

  private void showsInTheMetrics(Path folder) throws IOException {
    String metrics = http.get("/metrics", "").body();
    Files.writeString(folder.resolve("metrics"), metrics);
    Host.run(folder, "promtool check metrics <metrics");
    assertThat(metrics).doesNotContain("namespace=", "golden");
    assertThat(http.metric("decant_transfers_ended_total", "csi-clone", "Succeeded")).isPositive();
    assertThat(http.metric("decant_transfers", "import", "Error")).isPositive();
    String queries = Host.run(Path.of("kubernetes/monitoring"), "cat alerts.yaml dashboard.json");
    Set<String> served =
        names(
            metrics
                .lines()
                .filter(line -> line.startsWith("# TYPE"))
                .collect(Collectors.joining("\n")));
    assertThat(names(metrics)).containsAll(names(queries));
    assertThat(names(Files.readString(Path.of("docs/reference/monitoring.md"))))
        .containsAll(served);
  }

  private static Set<String> names(String text) {
    return Pattern.compile("\\b(decant|kubevirt_cdi)_[a-z_]+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  private void showsInTheLog() {
    assertThat(
            Cluster.admin()
                .pods()
                .resource(Cluster.controller())
                .getLog()
                .lines()
                .filter(
                    line ->
                        line.contains(sandbox.namespace() + "/copy")
                            && line.contains("CloneSucceeded"))
                .map(line -> Serialization.SERIALIZATION.unmarshal(line, JsonNode.class))
                .map(
                    line -> line.path("namespace").asString() + " " + line.path("name").asString()))
        .containsExactly(sandbox.namespace() + " copy");
  }

  private JsonNode get(String route) {
    return http.json("/api/" + route, tenant.token());
  }

  private void assertProblem(String route, String token, int status, String detail) {
    var response = http.get("/api/" + route, token);
    assertThat(response.statusCode()).as(route).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(response.body()).contains(detail);
  }
}
