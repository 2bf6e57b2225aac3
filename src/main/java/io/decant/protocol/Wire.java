package io.decant.protocol;

import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectMapper;

/** Jobs and reports as single lines of JSON. */
public final class Wire {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Wire() {}

  public static String encode(Job job) {
    return JSON.valueToTree(Map.of(job.getClass().getSimpleName(), job)).toString();
  }

  public static String encode(Report report) {
    return JSON.valueToTree(report).toString();
  }

  /** Empty for any other line, such as a message from the JVM. */
  public static Optional<Report> report(String line) {
    try {
      return Optional.ofNullable(JSON.readValue(line, Report.class));
    } catch (JacksonException notAReport) {
      return Optional.empty();
    }
  }
}
