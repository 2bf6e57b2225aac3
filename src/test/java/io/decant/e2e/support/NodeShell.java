package io.decant.e2e.support;

import io.decant.api.Meta;

/** A shell in a node's own process and network namespaces. The sandbox must be privileged. */
public final class NodeShell {
  private static final String FREEZE =
      """
      until pid=$(grep -ls "HOSTNAME=$1" /proc/[0-9]*/environ | cut -d/ -f3 | while read -r p; do
            [ "$(cat /proc/$p/comm)" != java ] || echo $p; done | grep .); do sleep 0.1; done
      until [ "$(du -sm /proc/$pid/root/mnt/target/ | cut -f1)" -gt 16 ]; do sleep 0.01; done
      kill -STOP $pid; echo $pid
      """;

  private NodeShell() {}

  public static Shell.Session start(Sandbox sandbox, String node) {
    return sandbox
        .shell()
        .asRoot()
        .on(node)
        .edit(
            pod -> {
              pod.getSpec().setHostPID(true);
              pod.getSpec().setHostNetwork(true);
              pod.getSpec().getContainers().getFirst().getSecurityContext().setPrivileged(true);
            })
        .start();
  }

  /** Freezes the worker that writes a copy once it has 16 MiB, and returns its process id. */
  public static String freezeReceiver(Shell.Session node, Claim copy) {
    return node.run(FREEZE, "clone-target-pod-" + Meta.uid(copy.get()));
  }
}
