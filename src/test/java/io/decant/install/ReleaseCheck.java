package io.decant.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code ./dev test-release}: the life of an installation, from a release's files alone. Each test
 * starts and ends on a cluster without Decant.
 */
@OnCluster
class ReleaseCheck {
  private static final Path RELEASE = Path.of(System.getenv("DECANT_RELEASE"));
  private static final String MANIFEST = "decant-" + Labels.VERSION + ".yaml";
  private static final String CHART = "decant-" + Labels.VERSION + ".tgz";

  private static final String REMOVE_MANIFEST =
      "kubectl delete -l '!decant.io/keep' --ignore-not-found --cascade=foreground -f " + MANIFEST;

  /** Not the default, to show that the chart goes anywhere. */
  private static final String CHART_NAMESPACE = "decant-chart";

  private final Sandbox sandbox;
  private final String url;
  private final String checksum;
  private final int diskBytes = 4 << 20;

  ReleaseCheck(Sandbox sandbox, FileServer files, @TempDir Path temp) {
    this.sandbox = sandbox;
    checksum =
        Host.run(
            temp,
            "head -c $1 /dev/urandom >raw; qemu-img convert -f raw -O qcow2 raw qcow2; cksum <raw",
            Integer.toString(diskBytes));
    url = files.serve("disk", temp.resolve("qcow2"));
  }

  @AfterEach
  void uninstall() {
    run(REMOVE_MANIFEST);
    run("helm uninstall decant --ignore-not-found --namespace " + CHART_NAMESPACE);
    run("kubectl delete namespace --ignore-not-found --wait=false " + CHART_NAMESPACE);
  }

  @Test
  void theManifestRunsTwoReplicasAndItsUninstallLeavesTheVolumes() {
    run("sha256sum --check SHA256SUMS");
    run("kubectl apply --server-side -f " + MANIFEST);
    awaitRollout(Cluster.NAMESPACE);
    assertThat(Cluster.podsOf(Cluster.CONTROLLER)).hasSize(2);
    Dv request;
    try (var pods = new History<>(sandbox, Pod.class)) {
      request = importByDataVolume();
      request.awaitFilled();
      assertThat(pods.temporaries())
          .singleElement()
          .satisfies(
              worker ->
                  assertThat(worker.getSpec().getNodeSelector())
                      .containsOnlyKeys("kubernetes.io/os", "kubernetes.io/arch"));
    }
    Claim golden = request.claim();
    evictTheLeaderAndFailToEvictItsStandby();
    Claim copy = copyToTheOtherNode(golden);
    run(REMOVE_MANIFEST);

    assertThat(Cluster.podsOf(Cluster.CONTROLLER)).isEmpty();
    assertIntact(golden);
    assertIntact(copy);
    assertThat(request.get().status().phase()).isEqualTo("Succeeded");

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> run("kubectl delete --ignore-not-found 2>&1 -f " + MANIFEST))
          .hasMessageContaining("--cascade=orphan");
    }
    assertThat(request.get().status().phase()).isEqualTo("Succeeded");
    run("kubectl delete datavolumes --all --all-namespaces --cascade=orphan");
    Await.asserted(
        () ->
            assertThatCode(
                    () ->
                        run(
                            "kubectl delete customresourcedefinitions,namespaces -l decant.io/keep"))
                .doesNotThrowAnyException());
    assertIntact(golden);
  }

  @Test
  void theChartIsUpgradedUnderARunningPodAndItsUninstallLeavesTheVolumes() {
    helm("install --create-namespace --take-ownership --set agent.enabled=false");
    assertThat(Cluster.admin().apps().daemonSets().inNamespace(CHART_NAMESPACE).list().getItems())
        .isEmpty();
    helm("upgrade --set agent.enabled=true,agent.poolsPath=/var/lib/elsewhere");
    Dv request = importByDataVolume();
    Claim golden = request.awaitFilled();
    assertThat(golden.awaitBound().getSpec().getLocal().getPath())
        .startsWith("/var/lib/elsewhere/default/");
    Claim device =
        Transfers.follow(
            Transfers.importing(sandbox.claim("device").block().on(nodeOf(golden)), url).create());

    Claim copy;
    try (var user = sandbox.shell().mountReadOnly(golden, device).start()) {
      helm("upgrade --reuse-values --set 'settings.decant\\.local\\.plugin=image'");
      copy = copyToTheOtherNode(golden);
      Claim annotated =
          sandbox
              .claim("annotated")
              .storageClass("")
              .annotate("volume.alpha.kubernetes.io/storage-class", "")
              .create();
      assertThat(Meta.annotations(annotated.awaitBound()))
          .containsEntry("decant.io/plugin", "image");
      assertThat(user.run(checksums(golden, device)).lines()).containsExactly(checksum, checksum);
    }
    run("helm uninstall decant --wait --cascade foreground --namespace " + CHART_NAMESPACE);

    assertIntact(golden, device);
    assertIntact(copy);
    assertThat(request.get().status().phase()).isEqualTo("Succeeded");
  }

  private Dv importByDataVolume() {
    return Dv.create(
        sandbox,
        "golden",
        Dv.fromUrl(url) + Dv.storage("decant-local", "32Mi", "volumeMode: Filesystem"),
        Dv.NOW);
  }

  private static String nodeOf(Claim claim) {
    return NodeAgent.of(claim.awaitBound()).node();
  }

  private Claim copyToTheOtherNode(Claim source) {
    String node = nodeOf(source).equals(Cluster.nodeA()) ? Cluster.nodeB() : Cluster.nodeA();
    return Transfers.follow(
        Transfers.copying(sandbox.claim("copy").size("256Mi").on(node), source).create());
  }

  private static void evictTheLeaderAndFailToEvictItsStandby() {
    var admin = Cluster.admin();
    String leader = Cluster.leader();
    Map<Boolean, Pod> byLeading =
        Cluster.podsOf(Cluster.CONTROLLER).stream()
            .collect(Collectors.toMap(pod -> Meta.name(pod).equals(leader), pod -> pod));

    assertThat(admin.pods().resource(byLeading.get(true)).evict()).isTrue();
    assertThatThrownBy(
            () ->
                run(
                    """
                    kubectl create --raw /api/v1/namespaces/decant/pods/%1$s/eviction -f - 2>&1 <<<'
                    {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%1$s"}}'
                    """
                        .formatted(Meta.name(byLeading.get(false)))))
        .hasMessageContaining("disruption budget");
  }

  private void assertIntact(Claim... claims) {
    assertThat(sandbox.shell().mountReadOnly(claims).run(checksums(claims)).lines())
        .hasSameSizeAs(claims)
        .containsOnly(checksum);
  }

  private String checksums(Claim... claims) {
    return Stream.of(claims)
        .map(claim -> Transfers.checksumScript(claim, diskBytes, "cksum"))
        .collect(Collectors.joining("\n"));
  }

  private static void helm(String command) {
    run(
        "helm %s decant %s --set controller.replicas=1 --namespace %s"
            .formatted(command, CHART, CHART_NAMESPACE));
    awaitRollout(CHART_NAMESPACE);
  }

  private static void awaitRollout(String namespace) {
    run("kubectl rollout status deployments,daemonsets --timeout=4m --namespace " + namespace);
  }

  private static String run(String script) {
    return Host.run(RELEASE, script);
  }
}
