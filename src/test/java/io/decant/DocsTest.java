package io.decant;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.runtime.Settings;
import io.decant.runtime.SettingsReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual in step with the code. */
class DocsTest {
  @Test
  void theReferenceListsExactlyTheSettingsThatAreRead() throws IOException {
    Set<String> read = new TreeSet<>();
    for (Path source : files("src/main/java", ".java")) {
      String text = Files.readString(source);
      if (text.contains("SettingsReader")) {
        read.addAll(matches("\"(decant(?:\\.[a-z]+)+)\"", text));
      }
    }
    String firstColumn =
        String.join(
            "\n",
            matches(
                "(?m)^\\| ([^|]*)", Files.readString(Path.of("docs/reference/configuration.md"))));

    assertThat(matches("`(decant\\.[a-z.]+)`", firstColumn))
        .containsExactlyInAnyOrderElementsOf(read);
  }

  @Test
  void theReferencesDefaultsAreTheControllers() throws IOException {
    Map<String, String> defaults =
        Pattern.compile("(?m)^\\| `(decant\\.[a-z.]+)` \\| ([0-9A-Z]\\w*) \\|")
            .matcher(Files.readString(Path.of("docs/reference/configuration.md")))
            .results()
            .collect(Collectors.toMap(row -> row.group(1), row -> row.group(2)));

    assertThat(defaults).hasSizeGreaterThan(7);
    assertThat(Settings.read(new SettingsReader(key -> Optional.ofNullable(defaults.get(key)))))
        .isEqualTo(Settings.read(new SettingsReader(_ -> Optional.empty())));
  }

  @Test
  void troubleshootingNamesEveryReasonThatEndsAPassOrAWorker() throws IOException {
    assertThat(matches("`(\\w+)`", Files.readString(Path.of("docs/reference/troubleshooting.md"))))
        .containsAll(reasons());
  }

  @Test
  void everyReasonHasARemedyOrMessagesThatGiveTheirOwn() throws IOException {
    assertThat(reasons())
        .filteredOn(reason -> !Reason.routine(reason) && Remedies.of(reason).isEmpty())
        .containsExactly(
            "AnnotationsTooLarge",
            "ClaimNotReady",
            "CrossNamespaceReference",
            "ErrClaimNotValid",
            "ImportFailed",
            "ImportScheduled",
            "InvalidRequest",
            "MaxDepthReached",
            "NoPopulator",
            "NoStorageClass",
            "NoWorkerImage",
            "NotFound",
            "NotMovable",
            "OOMKilled",
            "PermissionDenied",
            "SelfReference",
            "SizeRequired",
            "Unauthorized");
  }

  private static Set<String> reasons() throws IOException {
    Set<String> reasons = new TreeSet<>();
    for (Path source : files("src/main/java", ".java")) {
      reasons.addAll(
          matches(
              "(?:Halt\\.\\w+|permanent|retry)\\(\\s*\"([A-Z]\\w+)\"", Files.readString(source)));
    }
    Stream.of(Reason.values()).map(Reason::text).forEach(reasons::add);
    // Only the work queue sees it.
    reasons.remove(Reason.SCHEDULED.text());
    assertThat(reasons).hasSizeGreaterThan(Reason.values().length);
    return reasons;
  }

  @Test
  void everyLinkLeadsToAFileAndItsHeading() throws IOException {
    List<Path> pages = new ArrayList<>(files("docs", ".md"));
    pages.add(Path.of("README.md"));
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (String link : matches("]\\((?!http)([^)]+)\\)", Files.readString(page))) {
        String[] parts = link.split("#", -1);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length > 1 && !anchors(target).contains(parts[1]))) {
          broken.add(page + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  private static List<String> anchors(Path page) throws IOException {
    return matches("(?m)^#+ (.*)", Files.readString(page)).stream()
        .map(
            heading ->
                heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<Path> files(String folder, String suffix) throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(folder))) {
      return all.filter(file -> file.toString().endsWith(suffix)).toList();
    }
  }
}
