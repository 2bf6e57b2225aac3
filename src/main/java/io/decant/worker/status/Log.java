package io.decant.worker.status;

import io.decant.protocol.Job;

/** Lines for people, on standard error. */
public final class Log {
  private static final int VERBOSITY = verbosity();

  private Log() {}

  public static void fault(String line) {
    System.err.println(line);
  }

  public static void info(String line) {
    if (VERBOSITY >= 2) {
      System.err.println(line);
    }
  }

  public static void request(String line) {
    if (VERBOSITY >= 3) {
      System.err.println(line);
    }
  }

  private static int verbosity() {
    try {
      return Integer.parseInt(System.getenv().getOrDefault(Job.VERBOSITY_VARIABLE, "1").strip());
    } catch (NumberFormatException notANumber) {
      return 1;
    }
  }
}
