package io.decant.kube;

import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TopologySelectorTerm;
import io.fabric8.kubernetes.api.model.VolumeNodeAffinity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which nodes can reach a volume, or run a pod. */
public final class Topology {
  private Topology() {}

  public static Predicate<Node> of(PersistentVolume volume) {
    VolumeNodeAffinity affinity = volume.getSpec().getNodeAffinity();
    if (affinity == null || affinity.getRequired() == null) {
      return _ -> true;
    }
    return node ->
        affinity.getRequired().getNodeSelectorTerms().stream()
            .anyMatch(term -> matches(term, node));
  }

  /** Where the class may provision. */
  public static Predicate<Node> of(StorageClass storageClass) {
    List<TopologySelectorTerm> terms = storageClass.getAllowedTopologies();
    return node ->
        terms.isEmpty()
            || terms.stream()
                .anyMatch(
                    term ->
                        term.getMatchLabelExpressions().stream()
                            .allMatch(
                                need ->
                                    holds(
                                        "In",
                                        need.getValues(),
                                        Meta.labels(node).get(need.getKey()))));
  }

  /** Where the scheduler may put such a pod, by its selector, node affinity and tolerations. */
  public static Predicate<Node> of(PodSpec pod) {
    List<NodeSelectorTerm> terms =
        Optional.ofNullable(pod.getAffinity())
            .map(Affinity::getNodeAffinity)
            .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
            .map(NodeSelector::getNodeSelectorTerms)
            .orElse(List.of());
    return node ->
        !Boolean.TRUE.equals(node.getSpec().getUnschedulable())
            && Meta.labels(node).entrySet().containsAll(pod.getNodeSelector().entrySet())
            && (terms.isEmpty() || terms.stream().anyMatch(term -> matches(term, node)))
            && node.getSpec().getTaints().stream()
                .filter(taint -> !taint.getEffect().equals("PreferNoSchedule"))
                .allMatch(
                    taint ->
                        pod.getTolerations().stream()
                            .anyMatch(toleration -> covers(toleration, taint)));
  }

  private static boolean covers(Toleration toleration, Taint taint) {
    return Meta.text(toleration.getKey()).map(taint.getKey()::equals).orElse(true)
        && Meta.text(toleration.getEffect()).map(taint.getEffect()::equals).orElse(true)
        && ("Exists".equals(toleration.getOperator())
            || Meta.text(toleration.getValue()).equals(Meta.text(taint.getValue())));
  }

  public static Predicate<Node> named(String name) {
    return node -> Meta.name(node).equals(name);
  }

  private static boolean matches(NodeSelectorTerm term, Node node) {
    return term.getMatchExpressions().stream()
            .allMatch(
                need ->
                    holds(
                        need.getOperator(), need.getValues(), Meta.labels(node).get(need.getKey())))
        && term.getMatchFields().stream()
            .allMatch(need -> holds(need.getOperator(), need.getValues(), Meta.name(node)));
  }

  private static boolean holds(String operator, List<String> values, @Nullable String actual) {
    if (actual == null) {
      return operator.equals("NotIn") || operator.equals("DoesNotExist");
    }
    return switch (operator) {
      case "In" -> values.contains(actual);
      case "NotIn" -> !values.contains(actual);
      case "Exists" -> true;
      case "Gt" -> compare(actual, values.getFirst()) > 0;
      case "Lt" -> compare(actual, values.getFirst()) < 0;
      default -> false;
    };
  }

  private static int compare(String actual, String bound) {
    try {
      return Long.compare(Long.parseLong(actual), Long.parseLong(bound));
    } catch (NumberFormatException notANumber) {
      return 0;
    }
  }
}
