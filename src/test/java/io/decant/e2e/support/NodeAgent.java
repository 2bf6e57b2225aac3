package io.decant.e2e.support;

import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Optional;

/** A node's agent, whose pod is also the tests' window on that node's pools. */
public record NodeAgent(String node) {
  private static final String WORKLOAD = "decant-agent";

  public static NodeAgent of(PersistentVolume volume) {
    return new NodeAgent(volume.getMetadata().getAnnotations().get("decant.io/node"));
  }

  /** Waits for one that is ready. */
  public Pod pod() {
    return Await.until(
            "the agent on " + node,
            () ->
                Cluster.podsOf(WORKLOAD).stream()
                    .filter(
                        pod ->
                            node.equals(pod.getSpec().getNodeName()) && Readiness.isPodReady(pod))
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  /** As root, with the pools at {@code /var/lib/decant}. */
  public String run(String script, String... arguments) {
    return Cluster.exec(pod(), script, arguments);
  }

  /** The folders of that volume in any pool, such as {@code default/volumes/NAME}. */
  public List<String> folders(String volume) {
    return run(
            "cd /var/lib/decant; ls -d */*/\"$1\" */filesystem/*/\"$1\" 2>/dev/null || true",
            volume)
        .lines()
        .toList();
  }

  /** Ends the agent with no warning; the kubelet starts another. */
  public void kill() {
    Cluster.admin().resource(pod()).withGracePeriod(0).delete();
  }
}
