package io.decant.e2e.transfer;

import static io.decant.e2e.support.Kubectl.output;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.TestAuthority;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** KubeVirt needs exactly one CDI object, whoever writes what. */
@OnCluster
@Isolated
class CdiObjectClusterTest {
  private static final String OWN = "cdi true Deployed HonorWaitForFirstConsumer";

  @BeforeEach
  void decantsOwnIsThere() {
    awaitObjects(OWN);
  }

  @AfterEach
  void restoreTheDefaults() {
    output("kubectl delete cdiconfig,cdi --all");
    awaitObjects(OWN);
    awaitConfig(".status.filesystemOverhead.global", "0.06");
  }

  @ParameterizedTest
  @CsvSource({"create, cdi", "apply, cdi", "create, cdi-kubevirt-hyperconverged"})
  void itGivesWayToAnotherWhoseSettingsGoWithIt(String verb, String name) throws IOException {
    String write =
        "kubectl $1 -f - $2 <<<'---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: CDI, metadata: {name: %s}, spec: {config: {featureGates: [Other], scratchSpaceStorageClass: fast}}}'"
            .formatted(name);
    String uid = output("kubectl get cdi cdi -o jsonpath={.metadata.uid}");
    output(write, verb, "--dry-run=server");
    try (var http = new ControllerHttp()) {
      assertThat(http.post("/api/cdi/guess", "{}").toString()).contains("Only the API server");
    }
    assertThat(output("kubectl get cdi cdi -o jsonpath={.metadata.uid}")).isEqualTo(uid);

    assertThat(output(write, verb, "")).containsPattern(name + " (created|configured)");
    awaitObjects(name + " Deployed Other");
    awaitConfig(".spec.scratchSpaceStorageClass", "fast");

    output("kubectl delete cdi $1", name);
    awaitObjects(OWN);
    awaitConfig(".spec", "{}");
  }

  @Test
  void settingsInCdiConfigHoldUntilTheObjectIsEditedAndThenStayInIt() {
    String patch = "kubectl patch $1 --type merge -p \"$2\"";
    assertThat(
            output(
                patch,
                "cdiconfig/config",
                "spec: {filesystemOverhead: {storageClass: {decant-local: '1.5'}}}"))
        .contains("is invalid", "storageClass.decant-local");
    output(
        patch,
        "cdiconfig/config",
        "spec: {filesystemOverhead: {global: '0.2'}, dataVolumeTTLSeconds: 5}");
    awaitConfig(".status.filesystemOverhead.global", "0.2");
    output("kubectl delete cdi cdi");
    Await.asserted(
        () ->
            assertThat(output("kubectl get cdi cdi -o jsonpath={.spec.config}"))
                .contains("0.2", "dataVolumeTTLSeconds"));
    awaitObjects(OWN);

    output(patch, "cdi/cdi", "spec: {config: {preallocation: true}}");
    awaitConfig(".status.preallocation", "true");
    awaitObjects("cdi Deployed HonorWaitForFirstConsumer");
    output(patch, "cdi/cdi", "spec: {config: {preallocation: null}}");
    awaitConfig(".status.preallocation", "false");
    awaitConfig(".status.filesystemOverhead.global", "0.2");
  }

  @Test
  void theOverheadDoesNotRiseUnderAVmThatWasGivenKubeVirtsGuess(Sandbox sandbox) {
    try (var _ =
        sandbox
            .shell()
            .mount(sandbox.claim("disk").create())
            .edit(pod -> pod.getMetadata().setName("virt-launcher-vm-abcde"))
            .start()) {
      awaitConfig(".status.filesystemOverhead.global", "0.06");
      output("kubectl delete cdi cdi");
      awaitObjects(OWN);
      assertThat(config(".status.filesystemOverhead.storageClass.decant-local")).isEqualTo("0.055");
      assertThat(output("kubectl get cdi cdi -o jsonpath={.status.conditions}"))
          .contains("until no VM runs");
    }
    awaitConfig(".status.filesystemOverhead.storageClass.decant-local", "0.06");
  }

  @Test
  void aTrustedBundleMayBeLargerThanAPodsAnnotations(Sandbox sandbox, @TempDir Path folder)
      throws IOException {
    var fixture = new WorkerFixture(folder);
    TestAuthority authority = TestAuthority.create(fixture, "ca", Cluster.hostAddress());
    TestAuthority.create(fixture, "other", Cluster.hostAddress());
    fixture.sh(
        """
        for n in $(seq 700); do cat other/ca.pem; done | cat - ca/ca.pem >bundle
        kubectl -n decant create configmap $1 --from-file bundle
        kubectl patch cdiconfig config --type merge -p "spec: {importProxy: {trustedCAProxy: $1}}"
        """,
        sandbox.namespace());
    var disk = new Disk(12);
    try (var server =
        new ImageServer(Cluster.hostAddress(), authority)
            .answer(exchange -> exchange.file(disk.bytes()))) {
      assertThat(fixture.read("bundle").length).isGreaterThan(300 << 10);
      awaitConfig(".status.importProxy.trustedCAProxy", sandbox.namespace());
      Claim claim =
          Dv.create(
                  sandbox,
                  "disk",
                  Dv.fromUrl(server.url("/disk")) + Dv.storage("decant-local", ""),
                  Dv.NOW)
              .awaitFilled();
      disk.assertIn(claim);
      Leaks.awaitNone(claim);
    } finally {
      output("kubectl -n decant delete configmap $1", sandbox.namespace());
    }
  }

  private static void awaitObjects(String expected) {
    Await.until(
        "the CDI objects",
        () ->
            output(
                "kubectl get cdi -o \"jsonpath={range .items[*]}$1{end}\" | xargs",
                "{.metadata.name} {.metadata.annotations.decant\\.io/default} {.status.phase} {.spec.config.featureGates[*]} "),
        expected::equals);
  }

  private static void awaitConfig(String field, String expected) {
    Await.until(field, () -> config(field), expected::equals);
  }

  private static String config(String field) {
    return output("kubectl get cdiconfig config -o jsonpath={$1}", field);
  }
}
