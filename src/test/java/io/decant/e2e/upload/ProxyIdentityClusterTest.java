package io.decant.e2e.upload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Curl;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The proxy's address and certificate, and a replica that does not lead. */
@OnCluster
@Isolated
class ProxyIdentityClusterTest {
  private static final String HOST = "upload.example.test";

  @Test
  void aLoadBalancersAddressIsPublished() {
    var service =
        Cluster.admin().services().inNamespace(Cluster.NAMESPACE).withName("cdi-uploadproxy");
    var merge = PatchContext.of(PatchType.JSON_MERGE);
    try {
      service.patch(merge, "{\"spec\": {\"type\": \"LoadBalancer\"}}");
      service
          .subresource("status")
          .patch(
              merge,
              "{\"status\": {\"loadBalancer\": {\"ingress\": [{\"hostname\": \"lb.example.test\"}]}}}");
      Await.until(
          "its URL", () -> "https://lb.example.test".equals(Curl.published().uploadProxyURL()));
    } finally {
      service.patch(merge, "{\"spec\": {\"type\": \"ClusterIP\"}}");
    }
    Await.until("the URL to go", () -> Curl.published().uploadProxyURL() == null);
  }

  @Test
  void aSecondReplicaServesUnderAPublishedNameAndANewAuthority(
      Sandbox sandbox, @TempDir Path folder) throws IOException {
    var disk = new Disk(10);
    KubernetesClient admin = Cluster.admin();
    var deployment =
        admin.apps().deployments().inNamespace(Cluster.NAMESPACE).withName(Cluster.CONTROLLER);
    int replicas = deployment.require().getSpec().getReplicas();
    var ingress =
        admin.resource(
            """
            apiVersion: networking.k8s.io/v1
            kind: Ingress
            metadata: {name: test-upload, namespace: decant}
            spec:
              rules:
                - host: %s
                  http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: cdi-uploadproxy, port: {number: 443}}}}]}
            """
                .formatted(HOST));
    try {
      deployment.scale(2);
      ingress.create();
      Claim claim =
          sandbox
              .claim("disk")
              .on(Cluster.nodeA())
              .annotate(Annotations.UPLOAD_TARGET, "")
              .create();
      Await.until(
          "two replicas",
          () ->
              Cluster.podsOf(Cluster.CONTROLLER).stream().filter(Readiness::isPodReady).count()
                  == 2);
      String leader = Cluster.leader();
      Pod standby =
          Cluster.podsOf(Cluster.CONTROLLER).stream()
              .filter(pod -> !leader.contains(Meta.name(pod)))
              .findAny()
              .orElseThrow();
      Map<String, String> mark = Map.of("test.decant.io/standby", sandbox.namespace());
      admin
          .resource(standby)
          .unlock()
          .edit(pod -> pod.edit().editMetadata().addToLabels(mark).endMetadata().build());
      Curl curl = Curl.in(sandbox, mark);
      String token = Curl.token(claim);
      String before = Curl.published().uploadProxyCA();

      admin
          .secrets()
          .inNamespace(Cluster.NAMESPACE)
          .withName("decant-keys")
          .edit(keys -> keys.edit().removeFromData("ca0.crt").removeFromData("ca0.key").build());

      Await.until("a new authority", () -> !Curl.published().uploadProxyCA().equals(before));
      assertThat(Curl.published().uploadProxyURL()).isEqualTo("https://" + HOST);
      Await.until(
          "a certificate of it",
          () -> curl.callAs(HOST, "/v1beta1/upload", token, "--head").status() == 200);
      assertThat(curl.callAs("other.example.test", "/v1beta1/upload", token, "--head").status())
          .isZero();
      Await.asserted(() -> assertThatCode(() -> Curl.token(claim)).doesNotThrowAnyException());
      claim.awaitAnnotation(Annotations.POD_READY, "true");
      assertThat(curl.upload("/v1beta1/upload", token, disk.qcow2(folder)).status()).isEqualTo(200);
      disk.assertIn(Transfers.follow(claim));
      assertThat(
              admin
                  .resource(standby)
                  .require()
                  .getStatus()
                  .getContainerStatuses()
                  .getFirst()
                  .getRestartCount())
          .isZero();
    } finally {
      ingress.delete();
      deployment.scale(replicas);
      Await.until(
          "the replicas as they were", () -> Cluster.podsOf(Cluster.CONTROLLER).size() == replicas);
    }
  }
}
