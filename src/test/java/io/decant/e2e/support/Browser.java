package io.decant.e2e.support;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * Debian's Chromium, headless. It resolves no host names, so it reaches only the address it is
 * given.
 */
public final class Browser implements AutoCloseable {
  private final ChromeDriver driver;

  public Browser(String url) {
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                .build(),
            new ChromeOptions()
                .setBinary("/usr/bin/chromium")
                .addArguments(
                    "--headless",
                    "--no-sandbox",
                    "--disable-gpu",
                    "--disable-dev-shm-usage",
                    "--no-proxy-server",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + URI.create(url).getHost(),
                    "--window-size=1440,1000"));
    driver.get(url);
  }

  public ChromeDriver driver() {
    return driver;
  }

  public WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** The rendered text of every match, read at one moment. */
  public List<String> texts(String selector) {
    var found =
        (List<?>)
            driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)",
                selector);
    return found.stream().map(String::valueOf).toList();
  }

  public void awaitText(String selector, String part) {
    Await.until(
        selector + " to show " + part,
        () -> String.join("\n", texts(selector)),
        text -> text.contains(part));
  }

  /** Types wherever the focus is. */
  public void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Script errors, blocked requests and failed ones since the last call. */
  public List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Saves {@code target/screenshots/NAME.png}. */
  public void screenshot(String name) throws IOException {
    Files.write(
        Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
