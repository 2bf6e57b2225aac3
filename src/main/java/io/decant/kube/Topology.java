package io.decant.kube;

import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.TopologySelectorTerm;
import io.fabric8.kubernetes.api.model.VolumeNodeAffinity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which nodes can reach a volume. */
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
