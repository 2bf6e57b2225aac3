package io.decant.protocol;

import java.util.Map;
import java.util.Optional;

/** Jobs and reports as single lines of JSON. */
public final class Wire {
  private Wire() {}

  /** The result holds no {@code $}, which Kubernetes would expand in a variable's value. */
  public static String encode(Job job) {
    return Json.write(Map.of(job.getClass().getSimpleName(), job)).replace("$", "\\u0024");
  }

  public static String encode(Report report) {
    return Json.write(report);
  }

  /** Throws {@link IllegalArgumentException} for anything that {@link #encode} did not write. */
  public static Job job(String text) {
    if (Json.parse(text) instanceof Map<?, ?> byKind) {
      for (Class<?> kind : Job.class.getPermittedSubclasses()) {
        if (byKind.containsKey(kind.getSimpleName())) {
          return (Job) Json.bind(byKind.get(kind.getSimpleName()), kind);
        }
      }
    }
    throw new IllegalArgumentException("no known kind of job");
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
