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
}
