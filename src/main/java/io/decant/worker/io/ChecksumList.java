package io.decant.worker.io;

import io.decant.worker.status.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A published list of checksums, in the forms that {@code sha256sum}, BSD's tools and OpenSSL
 * write. An OVA's manifest is one too.
 */
public final class ChecksumList {
  private static final Pattern GNU =
      Pattern.compile("(?<hash>\\p{XDigit}{32,})(?:\\s+\\*?(?<name>.+))?");
  private static final Pattern BSD =
      Pattern.compile("(?<label>[\\w/-]{2,20})\\s*\\((?<name>.+)\\)\\s*=\\s*(?<hash>\\S*)");

  /** How a list's own name, or a heading in it, says what its unlabelled lines are. */
  private static final Pattern ALGORITHM =
      Pattern.compile(
          "(?i)(?<![a-z0-9])(md5|sha[-_]?3[-_]\\d{3}|sha3(?!8)|sha[-_]?512[-_/]?2\\d\\d"
              + "|sha(?:2-|[-_])?(?:1|224|256|384|512)|blake\\w*|b[23](?=sums?\\b|$)|whirlpool|rmd160|sm3)");

  private static final Map<Integer, String> BY_LENGTH =
      Map.of(32, "md5", 40, "sha1", 64, "sha256", 128, "sha512");

  private final List<Line> lines = new ArrayList<>();

  /** {@code path} is empty for a bare hash, and {@code label} if the list names no algorithm. */
  public record Line(String path, String label, String hash) {
    /** Empty if the digest is malformed, or of an algorithm that the worker lacks. */
    public Optional<Checksum> checksum() {
      String named = label.toLowerCase(Locale.ROOT).replaceFirst("^sha(2-|[-_])", "sha");
      return Optional.ofNullable(BY_LENGTH.get(hash.length()))
          .filter(algorithm -> label.isEmpty() || algorithm.equals(named))
          .filter(_ -> hash.matches("\\p{XDigit}+"))
          .map(algorithm -> new Checksum(algorithm, hash.toLowerCase(Locale.ROOT)));
    }
  }

  /** {@code name} is the list's own file name, such as {@code B2SUMS}. */
  public ChecksumList(String name, String text) {
    List<String> all =
        text.replace("\ufeff", "")
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .toList();
    // The name of a list for one file begins with that file's, which may hold any word.
    String heading = algorithmIn(name.replaceFirst("^.*\\.(?=.{2,14}$)(?!txt$|asc$|sums?$)", ""));
    for (String line : all) {
      Matcher bsd = BSD.matcher(line);
      Matcher gnu = GNU.matcher(line);
      if (bsd.matches()) {
        add(bsd.group("name"), bsd.group("label"), bsd.group("hash"));
      } else if (gnu.matches() && (gnu.group("name") != null || all.size() == 1)) {
        add(Objects.requireNonNullElse(gnu.group("name"), ""), heading, gnu.group("hash"));
      } else if (line.matches("#+ *\\S+( +(?i:hash|sums?|checksums?))?:?")
          && !algorithmIn(line).isEmpty()) {
        heading = algorithmIn(line);
      }
    }
  }

  private static String algorithmIn(String text) {
    return ALGORITHM.matcher(text).results().map(MatchResult::group).reduce("", (_, last) -> last);
  }

  private void add(String path, String label, String hash) {
    lines.add(new Line(path.strip().replaceFirst("^(\\./)+", ""), label, hash));
  }

  public List<Line> lines() {
    return List.copyOf(lines);
  }

  /** The strongest of one file's digests. Fails unless that is readable and unambiguous. */
  public static Checksum strongest(List<Line> lines, Function<String, Failure> refusal)
      throws Failure {
    List<Checksum> usable = lines.stream().flatMap(line -> line.checksum().stream()).toList();
    int longest = usable.stream().mapToInt(each -> each.hex().length()).max().orElse(0);
    List<Checksum> best =
        usable.stream().filter(each -> each.hex().length() == longest).distinct().toList();
    if (best.size() == 1) {
      return best.getFirst();
    }
    throw refusal.apply(
        best.isEmpty()
            ? "no well-formed MD5, SHA-1, SHA-256 or SHA-512 digest, only "
                + lines.stream()
                    .map(line -> (line.label() + " of " + line.hash().length() + " digits").strip())
                    .collect(Collectors.joining(", "))
            : "several different digests of the same length");
  }
}
