package io.decant.protocol;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Jobs and reports as single lines of JSON. */
public final class Wire {
  private static final Pattern UNSAFE_IN_VARIABLE = Pattern.compile("[$\\P{ASCII}]");

  private Wire() {}

  /**
   * The result holds no {@code $}, which Kubernetes would expand in a variable's value, and only
   * ASCII, since the JVM reads a variable in the encoding of its locale.
   */
  public static String encode(Job job) {
    return UNSAFE_IN_VARIABLE
        .matcher(Json.write(job))
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj("\\\\u%04x"::formatted)
                    .collect(Collectors.joining()));
  }

  public static String encode(Report report) {
    return Json.write(report);
  }

  /** Throws {@link IllegalArgumentException} for anything that {@link #encode} did not write. */
  public static Job job(String text) {
    return Json.read(text, Job.class);
  }

  /** Empty for any other line, such as a message from the JVM. */
  public static Optional<Report> report(String line) {
    try {
      return Optional.of(Json.read(line, Report.class));
    } catch (IllegalArgumentException notAReport) {
      return Optional.empty();
    }
  }
}
