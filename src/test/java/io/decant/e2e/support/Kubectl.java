package io.decant.e2e.support;

import java.nio.file.Path;
import java.util.List;

/** What a user sees at a terminal. */
public final class Kubectl {
  private Kubectl() {}

  /** The table of {@code kubectl get}, with one space between its cells. */
  public static List<String> get(Sandbox sandbox, String kind, String name) {
    return Host.run(
            Path.of("."), "kubectl -n $1 get $2 $3 | tr -s ' '", sandbox.namespace(), kind, name)
        .lines()
        .toList();
  }

  /**
   * Runs a script with kubectl in it, and returns all that it printed, whether or not it failed.
   */
  public static String output(String script, String... arguments) {
    return Host.run(Path.of("."), "{\n" + script + "\n} 2>&1 || true", arguments);
  }
}
