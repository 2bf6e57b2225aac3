package io.decant.e2e.support;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.TreeMap;

/** A sandbox's claims, pods and events, and what Decant logged about it, for a person to read. */
public final class Diagnosis {
  private static final int LOG_LINES = 25;

  private Diagnosis() {}

  public static String of(Sandbox sandbox) {
    var admin = Cluster.admin();
    var text = new StringBuilder("Namespace " + sandbox.namespace() + "\n");
    for (var claim :
        admin.persistentVolumeClaims().inNamespace(sandbox.namespace()).list().getItems()) {
      var metadata = claim.getMetadata();
      text.append(
          "claim %s: %s, volume %s, finalizers %s%n"
              .formatted(
                  metadata.getName(),
                  claim.getStatus().getPhase(),
                  claim.getSpec().getVolumeName(),
                  metadata.getFinalizers()));
      new TreeMap<>(metadata.getAnnotations())
          .forEach((key, value) -> text.append("    %s: %s%n".formatted(key, value)));
    }
    for (Pod pod : sandbox.pods()) {
      text.append(
          "pod %s: %s on %s%n"
              .formatted(
                  pod.getMetadata().getName(),
                  pod.getStatus().getPhase(),
                  pod.getSpec().getNodeName()));
      text.append(tail(log(pod)));
    }
    for (var event : sandbox.events()) {
      text.append(
          "event on %s: %s: %s%n"
              .formatted(
                  event.getInvolvedObject().getName(), event.getReason(), event.getMessage()));
    }
    for (Pod pod : admin.pods().inNamespace(Cluster.NAMESPACE).list().getItems()) {
      text.append("log of ").append(pod.getMetadata().getName()).append('\n');
      text.append(
          tail(
              log(pod).stream()
                  .filter(
                      line ->
                          line.contains(sandbox.namespace())
                              || line.matches(".*(WARN|ERROR|SEVERE|Exception).*"))
                  .toList()));
    }
    return text.toString();
  }

  private static List<String> log(Pod pod) {
    try {
      return Cluster.admin().pods().resource(pod).tailingLines(2000).getLog().lines().toList();
    } catch (KubernetesClientException notStarted) {
      return List.of("(no log)");
    }
  }

  private static String tail(List<String> lines) {
    return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES), lines.size()))
        .indent(4);
  }
}
