package io.decant.e2e.transfer;

import static io.decant.e2e.support.Populators.cloning;
import static io.decant.e2e.support.Transfers.copying;
import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Kubectl;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What an administrator does to the whole cluster, and so no other test may see. */
@OnCluster
@Isolated
class AdministrationClusterTest {
  private final Disk disk = new Disk(8);

  @Test
  void aCdiObjectShapesEveryPod(Sandbox sandbox, FileServer server) {
    TestStorage storage = TestStorage.in(sandbox, TestStorage.awaitingConsumer());
    sandbox.create(
        "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, value: 7}"
            .formatted(sandbox.namespace()));
    HasMetadata cdi =
        sandbox.create(
            """
        apiVersion: cdi.kubevirt.io/v1alpha1
        kind: CDI
        metadata: {name: cdi}
        spec:
          cloneStrategyOverride: copy
          imagePullPolicy: Never
          uninstallStrategy: BlockUninstallIfWorkloadsExist
          workload:
            nodeSelector: {kubernetes.io/hostname: %s}
            tolerations: [{key: storage, operator: Exists}]
          config:
            preallocation: true
            imagePullSecrets: [{name: registry-login}]
            filesystemOverhead: {global: "0.5"}
            podResourceRequirements: {limits: {cpu: "1", memory: 256Mi}, requests: {cpu: 10m, memory: 32Mi}}
        """
                .formatted(Cluster.nodeB()));
    var config = Cluster.admin().resources(CdiConfig.class).withName("config");
    try (var pods = new History<>(sandbox, Pod.class)) {
      Await.until(
          "the overhead",
          () -> "0.5".equals(config.require().getStatus().filesystemOverhead().global()));
      Await.asserted(
          () ->
              assertThat(Cluster.admin().raw("/apis/cdi.kubevirt.io/v1beta1/cdis/cdi"))
                  .contains("\"phase\":\"Deployed\"", "BlockUninstallIfWorkloadsExist"));
      assertThat(Host.run(Path.of("."), "kubectl annotate cdi cdi example.test/touched=yes 2>&1"))
          .contains("Decant keeps spec.uninstallStrategy but does not act on it");
      String priority = ", priorityClassName: " + sandbox.namespace();

      // This object leaves HonorWaitForFirstConsumer out, so nothing waits for a consumer.
      Claim imported =
          Dv.create(
                  sandbox,
                  "imported",
                  Dv.fromUrl(server.serve("disk", disk.bytes()))
                      + Dv.storage(storage.name(), "16Mi")
                      + priority)
              .awaitFilled();
      Claim copied =
          Dv.create(
                  sandbox,
                  "copied",
                  Dv.fromClaim(imported) + Dv.storage(storage.name(), "") + priority)
              .awaitFilled();

      assertThat(Claims.requestedBytes(imported.get())).isEqualTo(24 << 20);
      assertThat(copied.annotation(Annotations.CLONE_TYPE)).isEqualTo("copy");
      assertThat(
              sandbox
                  .shell()
                  .mountReadOnly(imported, copied)
                  .run(Disk.checksumScript(copied) + "; du -m /mnt/*/disk.img | cut -f1")
                  .lines())
          .satisfiesExactly(
              sum -> assertThat(sum).isEqualTo(disk.checksum()),
              used -> assertThat(used).isIn("16", "17"),
              used -> assertThat(used).isIn("16", "17"));
      assertThat(pods.temporaries())
          .as("import, measure, copy")
          .hasSize(3)
          .map(Pod::getSpec)
          .allSatisfy(
              spec -> {
                assertThat(spec.getNodeName()).isEqualTo(Cluster.nodeB());
                assertThat(spec.getAutomountServiceAccountToken()).isFalse();
                assertThat(spec.getContainers())
                    .allMatch(each -> each.getSecurityContext().getReadOnlyRootFilesystem());
                assertThat(spec.getPriority()).isEqualTo(7);
                assertThat(spec.getNodeSelector()).containsEntry("kubernetes.io/os", "linux");
                assertThat(spec.getTolerations())
                    .anyMatch(toleration -> "storage".equals(toleration.getKey()));
                assertThat(spec.getImagePullSecrets())
                    .map(LocalObjectReference::getName)
                    .containsExactly("registry-login");
                assertThat(spec.getContainers().getFirst().getImagePullPolicy()).isEqualTo("Never");
                assertThat(spec.getContainers().getFirst().getResources().getLimits())
                    .containsEntry("memory", new Quantity("256Mi"));
              });
    } finally {
      Cluster.admin().resource(cdi).delete();
      Await.until(
          "the defaults",
          () ->
              Optional.ofNullable(config.get())
                  .map(CdiConfig::getStatus)
                  .filter(status -> "0.06".equals(status.filesystemOverhead().global()))
                  .isPresent());
    }
  }

  @Test
  void aWorkerThatCannotRunSaysWhyAndGoesOnOnceTheCauseIsMended(
      Sandbox sandbox, FileServer server) {
    var cdi =
        Cluster.admin()
            .resource(
                sandbox.create(
                    "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: CDI, metadata: {name: cdi}, spec: {workload: {nodeSelector: {absent: label}}}}"));
    Consumer<String> mend =
        spec ->
            cdi.patch(
                PatchContext.of(PatchType.JSON_MERGE),
                "{\"spec\": " + spec.replace('\'', '"') + "}");
    Dv volume;
    try {
      Await.asserted(
          () ->
              assertThat(Cluster.admin().raw("/apis/cdi.kubevirt.io/v1beta1/cdis/cdi"))
                  .contains("Deployed"));
      volume =
          Dv.create(
              sandbox,
              "disk",
              Dv.fromUrl(server.serve("disk", disk.bytes())) + Dv.storage("decant-local", "16Mi"),
              Dv.NOW);
      assertThat(volume.awaitCondition("Running", "Unschedulable").message()).contains("selector");

      // No registry has the image.
      mend.accept("{'workload': null, 'imagePullPolicy': 'Always'}");
      assertThat(volume.awaitCondition("Running", "ImagePullFailed").message())
          .contains(Cluster.IMAGE);

      mend.accept(
          "{'imagePullPolicy': null, 'config': {'podResourceRequirements': {'limits': {'memory': '12Mi'}}}}");
      assertThat(volume.claim().awaitEvent("OOMKilled").getMessage())
          .contains("podResourceRequirements");
    } finally {
      cdi.delete();
    }
    disk.assertIn(volume.awaitFilled());
  }

  @Test
  void requestsThatSkippedTheAdmissionCheckAreNeverServed(Sandbox golden, Sandbox tenant) {
    Claim source = golden.claim("source").on(Cluster.nodeA()).create();
    Sandbox.User user =
        tenant.user(
            "user",
            Sandbox.may("", "persistentvolumeclaims", "*"),
            Sandbox.may(Cdi.GROUP, "datavolumes", "*"));
    Claim granted = copying(tenant.claim("granted"), new Claim(golden, "absent", false)).create();
    String grant = granted.annotation(Annotations.GRANT);
    var webhooks = Cluster.admin().resources(MutatingWebhookConfiguration.class).withName("decant");
    MutatingWebhookConfiguration installed = webhooks.require();
    Supplier<String> checked =
        () ->
            Meta.annotation(
                    Cluster.admin()
                        .resource(copying(tenant.claim("probe"), source).build())
                        .dryRun()
                        .create(),
                    Annotations.GRANT)
                .orElse("");
    List<Claim> planted = new ArrayList<>();
    Dv volume;
    webhooks.delete();
    try {
      Await.until("the check to be gone", () -> checked.get().isEmpty());
      planted.add(copying(tenant.claim("annotated"), source).createAs(user.client()));
      planted.add(
          cloning(tenant.claim("populated").on(Cluster.nodeA()), source)
              .annotate(Annotations.GRANT, grant)
              .createAs(user.client()));
      planted.add(
          importing(tenant.claim("secret"), "http://tenant.invalid/")
              .annotate(Annotations.IMPORT + "secretName", "login")
              .createAs(user.client()));
      volume =
          Dv.createAs(
              user.client(),
              tenant,
              "volume",
              Dv.fromClaim(source) + Dv.storage("decant-local", "64Mi"),
              Dv.NOW);
      granted.annotate(Annotations.CLONE_REQUEST, golden.namespace() + "/source");
      planted.add(granted);
      planted.forEach(claim -> claim.awaitAnnotation(Annotations.REASON, "Unauthorized"));
      volume.awaitCondition("Ready", "Unauthorized");
    } finally {
      installed.setMetadata(new ObjectMetaBuilder().withName("decant").build());
      Cluster.admin().resource(installed).create();
      Await.asserted(
          () ->
              assertThatCode(() -> assertThat(checked.get()).isNotEmpty())
                  .doesNotThrowAnyException());
    }

    // An administrator who touches them later lends them no authority.
    planted.forEach(claim -> claim.annotate("example.test/touched", "yes"));
    Await.throughout(
        Duration.ofSeconds(2),
        () -> {
          assertThat(planted)
              .allMatch(claim -> claim.annotation(Annotations.REASON).equals("Unauthorized"));
          assertThat(golden.pods()).isEmpty();
          assertThat(tenant.pods()).isEmpty();
        });

    // Asking for a grant takes the rights themselves.
    assertThatThrownBy(
            () -> planted.getFirst().annotateAs(user.client(), Annotations.GRANT, "renew"))
        .hasMessageContaining("may not use");
    Kubectl.output(
        "kubectl -n $1 annotate datavolume volume decant.io/grant=renew", tenant.namespace());
    volume.awaitFilled();
  }

  @Test
  void decantDoesNothingWhileUpstreamRuns(Sandbox sandbox, FileServer server) {
    HasMetadata binding = UpstreamImporter.bindIn(sandbox);
    Claim claim;
    try (Shell.Session upstream = sandbox.shell().start()) {
      Await.until(
          "Decant to say so",
          () ->
              Cluster.admin()
                  .pods()
                  .resource(Cluster.controller())
                  .getLog()
                  .contains(upstream.name() + "), so Decant does nothing"));
      claim = importing(sandbox.claim("disk"), server.serve("disk", disk.bytes())).create();
      Await.throughout(
          Duration.ofSeconds(2), () -> assertThat(claim.annotation(Annotations.STATE)).isEmpty());
    } finally {
      Cluster.admin().resource(binding).delete();
    }
    follow(claim);
  }
}
