package io.decant.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Labels;
import io.decant.e2e.support.Host;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The Helm chart against the kustomize files. It needs helm and kubectl, but no cluster. */
class ChartSystemTest {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();
  private static final String CONTROLLER = "Deployment/decant/decant-controller";
  private static final String AGENT = "DaemonSet/decant/decant-agent";
  private static final String KEEP = "helm.sh/resource-policy";

  @Test
  void theChartAndTheKustomizationAgree() {
    assertAgree(helm("--set image=localhost/decant:dev,controller.replicas=1"), "local");
  }

  @Test
  void withoutTheAgentTheChartIsTheBaseAndNothingIsPrivileged() {
    Map<String, JsonNode> chart = helm("--set image=decant,agent.enabled=false");

    assertThat(chart.toString()).doesNotContain("\"privileged\"", "\"hostPath\"");
    assertThat(chart).containsKey("PodDisruptionBudget/decant/decant-controller");
    assertThat(chart.get(CONTROLLER).at("/spec/replicas").asInt()).isEqualTo(2);
    assertAgree(chart, "base");
  }

  @Test
  void noUserMayTakeAClaimOrDrainANode() {
    Map<String, JsonNode> chart = helm("");
    for (String role : List.of("admin", "edit", "view")) {
      List<String> writable =
          read(chart, "ClusterRole//cdi.kubevirt.io:" + role, ClusterRole.class).getRules().stream()
              .filter(rule -> !List.of("get", "list", "watch").containsAll(rule.getVerbs()))
              .flatMap(rule -> rule.getResources().stream())
              .toList();

      assertThat(writable).doesNotContain("*", "objecttransfers", "nodedrains");
      assertThat(writable.contains("volumemoves")).isEqualTo(!role.equals("view"));
    }
  }

  @Test
  void monitoringIsThatOfItsKustomization() {
    assertThat(helm("--set monitoring.enabled=true --show-only templates/monitoring.yaml"))
        .isEqualTo(objects(run("kubectl kustomize kubernetes/monitoring")));
  }

  @Test
  void anotherNamespaceLeavesNoTraceOfTheDefault() {
    String rendered = run("helm template decant kubernetes --namespace storage");

    assertThat(rendered)
        .contains("namespace: storage", "system:serviceaccount:storage:")
        .doesNotContainPattern("namespace: \"?decant\\b|:decant:|\\.decant\\.svc");
  }

  @Test
  void valuesReachTheirObjects(@TempDir Path temp) throws IOException {
    Path values =
        Files.writeString(
            temp.resolve("values.yaml"),
            """
            imagePullSecrets: [first, second]
            settings: {decant.import.size.cap: 200000000000, decant.local.plugin: image}
            controller: {resources: {limits: {memory: 1Gi}}, tolerations: [{key: infra}]}
            agent: {nodeSelector: {disk: fast}}
            networkPolicies: {enabled: false}
            """);

    Map<String, JsonNode> chart = helm("--values " + values);

    assertThat(read(chart, "ConfigMap/decant/decant-config", ConfigMap.class).getData())
        .isEqualTo(
            Map.of("decant.import.size.cap", "200000000000", "decant.local.plugin", "image"));
    PodTemplateSpec controller = read(chart, CONTROLLER, Deployment.class).getSpec().getTemplate();
    assertThat(controller.getMetadata().getAnnotations()).containsKey("decant.io/settings");
    assertThat(controller.getSpec().getTolerations()).extracting("key").containsExactly("infra");
    Container container = controller.getSpec().getContainers().getFirst();
    assertThat(container.getImage()).isEqualTo("localhost/decant:" + Labels.VERSION);
    assertThat(container.getResources().getLimits()).containsEntry("memory", new Quantity("1Gi"));
    assertThat(container.getResources().getRequests()).containsKey("cpu");
    PodSpec agent = read(chart, AGENT, DaemonSet.class).getSpec().getTemplate().getSpec();
    assertThat(agent.getNodeSelector()).containsOnlyKeys("disk", "kubernetes.io/os");
    assertThat(agent.getImagePullSecrets()).extracting("name").containsExactly("first", "second");
    assertThat(chart.keySet()).noneMatch(id -> id.startsWith("NetworkPolicy/"));
  }

  @Test
  void aMisspeltValueIsRefusedByName() {
    assertThatThrownBy(() -> run("helm template decant kubernetes --set agent.enable=false 2>&1"))
        .hasMessageContaining("'enable' not allowed");
  }

  @Test
  void theNetworkPoliciesAdmitEveryPortThatIsServed() {
    Map<String, JsonNode> chart = helm("");
    for (String workload : List.of(CONTROLLER, AGENT)) {
      JsonNode policy = chart.get(workload.replaceFirst("\\w+", "NetworkPolicy"));
      JsonNode pod = chart.get(workload).at("/spec/template");

      assertThat(policy.at("/spec/podSelector/matchLabels"))
          .isEqualTo(chart.get(workload).at("/spec/selector/matchLabels"));
      assertThat(policy.at("/spec/ingress").findValuesAsString("port"))
          .containsAll(pod.at("/spec/containers/0/ports").findValuesAsString("name"));
    }
  }

  @Test
  void noRoleReadsASecretButTheKeys() {
    List<JsonNode> rules =
        helm("").entrySet().stream()
            .filter(object -> object.getKey().matches("(Cluster)?Role/.*"))
            .flatMap(role -> role.getValue().path("rules").valueStream())
            .filter(rule -> texts(rule, "apiGroups").anyMatch(List.of("", "*")::contains))
            .filter(rule -> texts(rule, "resources").anyMatch(List.of("secrets", "*")::contains))
            .toList();

    assertThat(rules)
        .map(rule -> texts(rule, "verbs").toList() + " " + texts(rule, "resourceNames").toList())
        .containsExactlyInAnyOrder("[create] []", "[list, watch, update] [decant-keys]");
  }

  @Test
  void theAgentHasNoTokenAndHearsOnlyTheController() {
    Map<String, JsonNode> chart = helm("");
    PodSpec agent = read(chart, AGENT, DaemonSet.class).getSpec().getTemplate().getSpec();
    JsonNode policy = chart.get("NetworkPolicy/decant/decant-agent").path("spec");

    assertThat(agent.getAutomountServiceAccountToken()).isFalse();
    assertThat(texts(policy, "policyTypes")).containsExactly("Ingress", "Egress");
    assertThat(policy.has("egress")).isFalse();
    assertThat(policy.path("ingress").size()).isEqualTo(1);
    assertThat(policy.at("/ingress/0/from").findValuesAsString("app.kubernetes.io/name"))
        .containsExactly("decant-controller");
  }

  @Test
  void neitherAnUninstallNorGitOpsPrunesADefinitionOrTheNamespace() {
    List<ObjectMeta> kept =
        objects(run("kubectl kustomize kubernetes/base")).entrySet().stream()
            .filter(object -> object.getKey().matches("(CustomResourceDefinition|Namespace)/.*"))
            .map(object -> YAML.convertValue(object.getValue().path("metadata"), ObjectMeta.class))
            .toList();

    assertThat(kept).hasSizeGreaterThan(1);
    for (ObjectMeta metadata : kept) {
      assertThat(metadata.getLabels()).containsKey("decant.io/keep");
      assertThat(metadata.getAnnotations())
          .containsEntry("kustomize.toolkit.fluxcd.io/prune", "disabled")
          .containsEntry("argocd.argoproj.io/sync-options", "Prune=false,Delete=false");
    }
  }

  @Test
  void theChartPassesLintAndHasTheVersionOfTheBuild() throws IOException {
    run("helm lint --strict kubernetes");

    assertThat(Files.readAllLines(Path.of("kubernetes/Chart.yaml")))
        .contains("version: " + Labels.VERSION, "appVersion: " + Labels.VERSION);
    assertThat(Files.readAllLines(Path.of("pom.xml")))
        .contains("  <version>" + Labels.VERSION + "</version>");
  }

  /** Helm makes the namespace itself, and needs its own mark on what an uninstall must keep. */
  private static void assertAgree(Map<String, JsonNode> chart, String folder) {
    Map<String, JsonNode> expected = objects(run("kubectl kustomize kubernetes/" + folder));
    assertThat(expected.remove("Namespace//decant")).isNotNull();
    assertThat(chart.keySet()).containsExactlyElementsOf(expected.keySet());
    expected.forEach(
        (id, object) -> {
          if (id.startsWith("CustomResourceDefinition/")) {
            object.withObject("/metadata/annotations").put(KEEP, "keep");
          }
          assertThat(chart.get(id)).as(id).isEqualTo(object);
        });
  }

  private static Map<String, JsonNode> helm(String options) {
    return objects(run("helm template decant kubernetes --namespace decant " + options));
  }

  /** By kind, namespace and name. */
  private static Map<String, JsonNode> objects(String yaml) {
    Map<String, JsonNode> objects = new TreeMap<>();
    for (String document : yaml.split("(?m)^---$", -1)) {
      if (!document.isBlank()) {
        // Kustomize adds empty lines to folded text, such as the webhook's expressions.
        JsonNode object = YAML.unmarshal(document.replaceAll("\\n\\n+", "\n"), JsonNode.class);
        String id =
            Stream.of("/kind", "/metadata/namespace", "/metadata/name")
                .map(field -> object.at(field).asString(""))
                .collect(Collectors.joining("/"));
        assertThat(objects.put(id, object)).as("an earlier " + id).isNull();
      }
    }
    return objects;
  }

  private static Stream<String> texts(JsonNode object, String field) {
    return object.path(field).valueStream().map(JsonNode::asString);
  }

  private static <T> T read(Map<String, JsonNode> objects, String id, Class<T> kind) {
    return YAML.convertValue(objects.get(id), kind);
  }

  private static String run(String script) {
    return Host.run(Path.of("."), script);
  }
}
