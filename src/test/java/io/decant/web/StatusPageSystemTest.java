package io.decant.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import io.decant.api.Annotations;
import io.decant.api.Json;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Browser;
import io.decant.plan.DryRun;
import io.decant.plan.State;
import io.decant.plan.Transfers;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page in Chromium, before the real paging code and 1,000 made-up transfers. */
class StatusPageSystemTest {
  private static final String MARKUP =
      "<img src=x onerror=alert(1)></span><script>alert(2)</script>";

  private final List<Transfers.Seen> transfers = new CopyOnWriteArrayList<>(Samples.many(999));
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Browser browser;
  private volatile boolean failing;

  StatusPageSystemTest() throws IOException {
    transfers.addFirst(marked(100));
    server.createContext(
        "/", SimpleFileServer.createFileHandler(Path.of("src/main/webapp").toAbsolutePath()));
    server.createContext("/api/", this::answer);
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
    pagesAndFilters();
    hasTwoThemes();
    assertThat(browser.complaints()).isEmpty();
    saysWhenItIsOutOfDate();
  }

  private void signsIn() {
    browser.press("wrong", Keys.ENTER);
    browser.awaitText("#notice", "The token was not accepted");
    assertThat(browser.complaints()).singleElement().asString().contains("401");
    browser.press(" right ", Keys.ENTER);
    browser.awaitText("#range", "Page 1: 50 of 1000");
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

  private void pagesAndFilters() {
    List<String> first = browser.texts(".name");
    browser.find("#next").sendKeys(Keys.ENTER);
    browser.awaitText("#range", "Page 2");
    assertThat(browser.texts(".name")).hasSize(50).doesNotContainAnyElementsOf(first);
    browser.press("/", "disk-099");
    browser.awaitText("#range", "Page 1: 9 of 9");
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
    failing = true;
    browser.awaitText("#notice", MARKUP);
    failing = false;
    Await.until("the notice to go", () -> !browser.find("#notice").isDisplayed());
  }

  private static Transfers.Seen marked(int done) {
    return Samples.transfer(
        "a/" + MARKUP,
        State.ERROR,
        Map.of(
            Annotations.SOURCE,
            MARKUP,
            Annotations.REASON,
            MARKUP,
            Annotations.MESSAGE,
            MARKUP,
            Annotations.TIMELINE,
            "Pending=1000,Import=3500",
            Annotations.BYTES_DONE,
            "" + done,
            Annotations.BYTES_TOTAL,
            "1000"));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      boolean known = "Bearer right".equals(exchange.getRequestHeaders().getFirst("Authorization"));
      int status = !known ? 401 : failing ? 503 : 200;
      Object body =
          status == 200 ? body(exchange.getRequestURI()) : new Problem("", status, MARKUP);
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(Json.SERIALIZATION.asJson(body).getBytes(UTF_8));
    }
  }

  private Object body(URI uri) {
    if (uri.getPath().endsWith("pools")) {
      return new PoolsResource.Nodes(
          List.of(
              new PoolsResource.NodeStatus(
                  MARKUP, true, List.of(new PoolsResource.PoolStatus("p", 9, 3, 5, 1)), 0)));
    }
    if (uri.getPath().endsWith("dry-run")) {
      return new DryRunResource.Forecast(
          null,
          "Waiting",
          MARKUP,
          MARKUP,
          "copy",
          MARKUP,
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
        transfers.stream(),
        new Query(given, TransferPage.PARAMETERS),
        null,
        Instant.ofEpochSecond(10));
  }
}
