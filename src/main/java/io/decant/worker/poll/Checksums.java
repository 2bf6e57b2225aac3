package io.decant.worker.poll;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a published list of checksums, in the forms that {@code sha256sum} and BSD's tools write.
 */
final class Checksums {
  private static final Pattern GNU =
      Pattern.compile("(?<hash>\\p{XDigit}+)(?:\\s+\\*?(?<name>.+))?");
  private static final Pattern BSD =
      Pattern.compile(
          "(?i)(?:MD5|SHA1|SHA2?-?(?:256|512)) ?\\((?<name>.+)\\) ?= ?(?<hash>\\p{XDigit}+)");
  private static final Map<Integer, String> BY_LENGTH =
      Map.of(32, "md5", 40, "sha1", 64, "sha256", 128, "sha512");

  private Checksums() {}

  /**
   * The strongest {@code <algorithm>:<hex>} for the file. A list that is one bare hash is for any
   * file.
   */
  static Optional<String> find(String list, String file) {
    List<String> lines =
        list.replace("\ufeff", "")
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .toList();
    String best = "";
    for (String line : lines) {
      Matcher entry = BSD.matcher(line);
      if (!entry.matches()) {
        entry = GNU.matcher(line);
      }
      if (entry.matches()) {
        String name = entry.group("name");
        String hash = entry.group("hash");
        boolean named =
            name == null ? lines.size() == 1 : name.equals(file) || name.endsWith("/" + file);
        if (named && BY_LENGTH.containsKey(hash.length()) && hash.length() > best.length()) {
          best = hash.toLowerCase(Locale.ROOT);
        }
      }
    }
    return best.isEmpty()
        ? Optional.empty()
        : Optional.of(BY_LENGTH.get(best.length()) + ":" + best);
  }
}
