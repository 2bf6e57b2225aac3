package io.decant.web.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import io.decant.api.Annotations;
import io.decant.api.Serialization;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Browser;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.plan.DryRun;
import io.decant.transfer.status.TransferLister;
import io.decant.web.Problem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page in Chromium, before the real paging code and 1,000 made-up transfers. */
class StatusPageSystemTest {
  private static final String MARKUP =
      "<img src=x onerror=alert(1)></span><script>alert(2)</script>";

  private final List<TransferLister.Item> transfers = new CopyOnWriteArrayList<>(Samples.many(999));
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Browser browser;
  private volatile boolean failing;
  private volatile CompletableFuture<?> planner = CompletableFuture.completedFuture(null);

  StatusPageSystemTest() throws IOException {
    transfers.addFirst(marked(100));
    server.createContext(
        "/", SimpleFileServer.createFileHandler(Path.of("src/main/webapp").toAbsolutePath()));
    server.createContext("/api/", this::answer);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
    browser = new Browser("http://127.0.0.1:" + server.getAddress().getPort() + "/");
  }

  @AfterEach
  void stop() {
    browser.close();
    server.stop(0);
  }

  /** One visit, because each start of the browser costs seconds. */
  @Test
  void aVisitByKeyboard() throws IOException {
    signsIn();
    showsMarkupAsText();
    keepsTheFocusWhileARowChanges();
    showsEveryPoolAndAnAgentThatIsDown();
    plotsTheThroughput();
    showsTheDryRunsAnswerInView();
    pagesAndFilters();
    keepsItsViewInTheAddress();
    hasTwoThemes();
    assertThat(browser.complaints()).isEmpty();
    neverStrandsOnAnEmptyPage();
    saysWhenItIsOutOfDate();
    forgetsItsUser();
  }

  private void signsIn() {
    browser.press("wrong", Keys.ENTER);
    browser.awaitText("#notice", "The token was not accepted");
    assertThat(browser.complaints()).singleElement().asString().contains("401");
    browser.press(" right ", Keys.ENTER);
    browser.awaitText("#range", "1 to 50 of 1000");
    browser.awaitText("#account", "Signed in as right");
    assertThat(browser.texts("#rows > li")).hasSize(50);
  }

  private void showsMarkupAsText() {
    browser.awaitText("#pools", MARKUP);
    browser.find("[name=source]").sendKeys("a/b", Keys.ENTER);
    browser.awaitText("#forecast", "Not snapshot (" + MARKUP + "). " + MARKUP);
    for (String part : List.of("name", "source", "why")) {
      assertThat(browser.texts("#rows ." + part).getFirst()).contains(MARKUP);
    }
    assertThat(browser.texts("body img, body script")).isEmpty();
    assertThat(browser.texts("#rows > li").getFirst())
        .contains("The next try is in 10.0 h.", " days ago");
  }

  private void keepsTheFocusWhileARowChanges() {
    browser.find("h1").click();
    browser.press("/", Keys.TAB, Keys.ENTER);
    browser.awaitText("[open] .phases", "Pending 2.5 s");
    transfers.set(0, marked(700));
    Await.until(
        "the bar to move",
        () -> browser.find("#rows progress").getDomProperty("value"),
        "70"::equals);
    assertThat(browser.texts("[open] summary:focus")).hasSize(1);
  }

  private void showsEveryPoolAndAnAgentThatIsDown() {
    assertThat(browser.texts("#pools > div"))
        .hasSize(21)
        .first()
        .asString()
        .contains("silent", "Its agent does not answer.");
    assertThat(browser.texts("#pools > div").getLast()).contains("19 B free of 100 B");
  }

  private void plotsTheThroughput() {
    for (int mebibytes : List.of(1, 4)) {
      transfers.set(
          1,
          Samples.transfer(
              "b/moving",
              TransferState.RUNNING,
              Map.of(Annotations.BYTES_PER_SECOND, "" + (mebibytes << 20))));
      browser.awaitText("#rate", mebibytes + ".0 MiB/s");
    }
    assertThat(
            Stream.of(browser.find("#plot polyline").getDomAttribute("points").split(" ", -1))
                .map(point -> Math.round(Double.parseDouble(point.split(",", -1)[1])))
                .distinct())
        .containsExactly(80L, 62L, 8L);
  }

  private void showsTheDryRunsAnswerInView() {
    planner = new CompletableFuture<>();
    browser.find("[name=diskSize]").sendKeys("64Mi", Keys.ENTER);
    Await.until(
        "a busy sign", () -> browser.texts("#forecast[aria-busy=true] progress").size() == 1);
    browser.driver().executeScript("scrollTo(0, 0)");
    planner.complete(null);
    browser.awaitText("#forecast", "diskSize=64Mi");
    assertThat(isInView("#forecast")).isTrue();
  }

  private boolean isInView(String selector) {
    return (Boolean)
        browser
            .driver()
            .executeScript(
                "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight + 1",
                selector);
  }

  private void keepsItsViewInTheAddress() {
    browser.find("#rows summary").click();
    List<String> open = browser.texts("[open] .name");
    String address = browser.driver().getCurrentUrl();
    assertThat(address)
        .contains("search=disk-099", "state=Failed", "open=team")
        .doesNotContain("right");

    browser.driver().navigate().refresh();

    browser.awaitText("#range", "1 to 2 of 2");
    assertThat(browser.texts("[open] .name")).hasSize(1).isEqualTo(open);
  }

  private void neverStrandsOnAnEmptyPage() {
    browser.driver().executeScript("location.hash = 'search=no-such-claim'");
    browser.awaitText("#range", "No transfer matches");
    browser.driver().executeScript("location.hash = 'state=Failed'");
    browser.awaitText("#range", "1 to 50 of 200");
    browser.find("#next").click();
    browser.awaitText("#range", "51 to 100");
    browser.driver().navigate().refresh();
    browser.awaitText("#range", "51 to 100");

    transfers.removeIf(item -> item.key().namespace().compareTo("team-0") > 0);

    browser.awaitText("#range", "1 to 28 of 28");
  }

  private void forgetsItsUser() {
    browser.find("[name=source]").sendKeys("a/b", Keys.ENTER);
    browser.awaitText("#forecast", "Not snapshot");
    browser.find("#sign-out").click();
    assertThat(browser.driver().getPageSource()).doesNotContain("team-0", "Not snapshot", "silent");
    assertThat(browser.driver().executeScript("return sessionStorage.length")).isEqualTo(0L);

    browser.press("stranger", Keys.ENTER);

    browser.awaitText("#range", "You may not list claims");
    browser.awaitText("#user", "stranger");
    assertThat(browser.find("[name=source]").getDomProperty("value")).isEmpty();
  }

  private void pagesAndFilters() {
    List<String> first = browser.texts(".name");
    browser.find("#next").sendKeys(Keys.ENTER);
    browser.awaitText("#range", "51 to 100");
    assertThat(browser.texts(".name")).hasSize(50).doesNotContainAnyElementsOf(first);
    assertThat(isInView("#rows > li")).isTrue();
    browser.find("#previous").sendKeys(Keys.ENTER);
    browser.awaitText("#range", "1 to 50");
    assertThat(browser.texts(".name")).isEqualTo(first);
    browser.press("/", "disk-099");
    browser.awaitText("#range", "1 to 9 of 9");
    browser.find("[name=state]:checked").sendKeys(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
    browser.awaitText("#range", "2 of 2");
    assertThat(browser.texts("#rows .state")).containsExactly("Failed", "Failed");
  }

  private void hasTwoThemes() throws IOException {
    Set<String> backgrounds = new HashSet<>();
    for (String theme : List.of("light", "dark")) {
      browser.find("#theme option[value=" + theme + "]").click();
      backgrounds.add(browser.find("body").getCssValue("background-color"));
      browser.screenshot(theme);
    }
    assertThat(backgrounds).hasSize(2);
  }

  private void saysWhenItIsOutOfDate() {
    browser.driver().executeScript("scrollTo(0, 600)");
    failing = true;
    browser.awaitText("#notice", MARKUP);
    assertThat(List.of(isInView("#notice"), isInView("h1"))).containsExactly(true, false);
    failing = false;
    Await.until("the notice to go", () -> !browser.find("#notice").isDisplayed());
  }

  private static TransferLister.Item marked(int done) {
    return Samples.transfer(
        "a/" + MARKUP,
        TransferState.ERROR,
        Map.of(
            Annotations.SOURCE,
            MARKUP,
            Annotations.REASON,
            MARKUP,
            Annotations.MESSAGE,
            MARKUP + " The next try is at " + Instant.now().plusSeconds(10 * 3600) + ".",
            Annotations.TIMELINE,
            "Pending=1000,Import=3500",
            Annotations.BYTES_DONE,
            "" + done,
            Annotations.BYTES_TOTAL,
            "1000"));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String user =
          exchange.getRequestHeaders().getFirst("Authorization").substring("Bearer ".length());
      boolean known = Set.of("right", "stranger").contains(user);
      int status = !known ? 401 : failing ? 503 : 200;
      Object body =
          status == 200 ? body(exchange.getRequestURI(), user) : new Problem("", status, MARKUP);
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(Serialization.SERIALIZATION.asJson(body).getBytes(UTF_8));
    }
  }

  private Object body(URI uri, String user) {
    if (uri.getPath().endsWith("user")) {
      return new UserResource.User(user, user.equals("right"));
    }
    if (uri.getPath().endsWith("pools")) {
      var pools =
          IntStream.range(0, 20)
              .mapToObj(n -> new PoolsResource.PoolStatus("p" + n, 100, n, 5, 1, 2))
              .toList();
      return new PoolsResource.Nodes(
          List.of(
              new PoolsResource.NodeStatus(MARKUP, true, pools, 0),
              new PoolsResource.NodeStatus("silent", false, List.of(), 0)));
    }
    if (uri.getPath().endsWith("dry-run")) {
      planner.join();
      return new DryRunResource.Forecast(
          null,
          "Waiting",
          MARKUP,
          MARKUP,
          "copy",
          MARKUP + uri.getQuery(),
          List.of(MARKUP),
          List.of(new DryRun.Rejection("snapshot", MARKUP, MARKUP, MARKUP)));
    }
    Map<String, List<String>> given =
        Stream.of(uri.getRawQuery().split("&", -1))
            .map(pair -> pair.split("=", 2))
            .collect(
                Collectors.toMap(
                    pair -> pair[0], pair -> List.of(URLDecoder.decode(pair[1], UTF_8))));
    return TransferPage.of(
        transfers.stream().filter(_ -> user.equals("right")),
        new Query(given, TransferPage.PARAMETERS),
        null,
        Instant.ofEpochSecond(10));
  }
}
