package io.decant.e2e.datavolume;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshot;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Kubectl;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.TypedLocalObjectReference;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What programs and manifests that were written for KubeVirt's importer expect. */
@OnCluster
class OtherProgramsClusterTest {
  private static final String INSTANCE_TYPE = "instancetype.kubevirt.io/default-instancetype";

  private final Disk disk = new Disk(13);
  private final Sandbox sandbox;

  OtherProgramsClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void aClassMayBeOnlyTheNameOfAPersistentVolume(FileServer server) {
    Claim lender = sandbox.claim("lender").on(Cluster.nodeA()).create();
    PersistentVolumeSpec folder = lender.awaitBound().getSpec();
    sandbox.create(
        new PersistentVolumeBuilder()
            .withNewMetadata()
            .withName(sandbox.namespace())
            .endMetadata()
            .withNewSpecLike(folder)
            .withClaimRef(null)
            .withPersistentVolumeReclaimPolicy("Retain")
            .withStorageClassName(sandbox.namespace())
            .endSpec()
            .build());
    disk.assertIn(
        Dv.create(
                sandbox,
                "disk",
                Dv.fromUrl(server.serve("disk", disk.bytes()))
                    + Dv.storage(sandbox.namespace(), "16Mi"))
            .awaitFilled());
  }

  @Test
  void aCloneSourcerMayCloneAndAViewerMayNot() {
    Kubectl.output(
        """
        kubectl -n $1 create rolebinding viewer --clusterrole cdi.kubevirt.io:view --user viewer
        kubectl -n $1 create rolebinding cloner --clusterrole cdi.kubevirt.io:clone-sourcer --user cloner
        """,
        sandbox.namespace());
    String ask =
        """
        kubectl -n $1 auth can-i list datavolumes --as viewer || true
        for user in viewer cloner; do kubectl -n $1 auth can-i create datavolumes --subresource source --as $user || true; done
        """;

    Await.asserted(
        () ->
            assertThat(Kubectl.output(ask, sandbox.namespace()).lines())
                .containsExactly("yes", "no", "yes"));
  }

  @Test
  void anEditorAppliesAnUploadTokenRequest() {
    sandbox.claim("disk").annotate(Annotations.UPLOAD_TARGET, "").create();
    assertThat(
            Kubectl.output(
                """
        kubectl -n $1 create rolebinding editor --clusterrole edit --user editor
        kubectl -n $1 --as editor apply -o jsonpath=token:{.status.token} -f - <<<'---
        {apiVersion: upload.cdi.kubevirt.io/v1beta1, kind: UploadTokenRequest, metadata: {name: disk}, spec: {pvcName: disk}}'
        """,
                sandbox.namespace()))
        .containsPattern("token:\\S{40}");
  }

  /** The API server does not send a POST again when it meets a connection that is being closed. */
  @ParameterizedTest
  @ValueSource(ints = {9443, 10250})
  void theApiServersConnectionsStayOpenWhileIdle(int port, @TempDir Path folder)
      throws IOException {
    try (var forward =
        Cluster.admin()
            .pods()
            .resource(Cluster.controller())
            .portForward(port, InetAddress.getLoopbackAddress(), 0)) {
      assertThat(
              Host.run(
                  folder,
                  """
          ask() { printf 'GET /health/live HTTP/1.1\\r\\nHost: decant\\r\\nConnection: %s\\r\\n\\r\\n' "$1"; }
          openssl s_client -quiet -connect "127.0.0.1:$1" < <(ask keep-alive; sleep 95; ask close) 2>errors || true
          """,
                  Integer.toString(forward.getLocalPort())))
          .containsPattern("(?s)HTTP/1.1 .*HTTP/1.1 ");
    }
  }

  @Test
  void aProfileSizesACloneFromItsSourceAndEnlargesNoCloneOrRestore() {
    Claim source = sandbox.claim("source").on(Cluster.nodeA()).create();
    Claim device = sandbox.claim("device").block().on(Cluster.nodeA()).create();
    Consumer<PersistentVolumeClaim> sizeless = claim -> claim.getSpec().setResources(null);
    assertThat(
            Stream.of(
                    sandbox.claim("a").cloneOf(source),
                    sandbox
                        .claim("b")
                        .edit(
                            claim ->
                                claim
                                    .getSpec()
                                    .setDataSource(
                                        new TypedLocalObjectReference(
                                            VolumeSnapshot.GROUP, "VolumeSnapshot", "backup"))),
                    Populators.cloning(sandbox.claim("c"), source),
                    Populators.cloning(sandbox.claim("d"), source).edit(sizeless),
                    Populators.cloning(sandbox.claim("e"), device).edit(sizeless))
                .map(
                    claim ->
                        claim
                            .edit(
                                draft ->
                                    draft
                                        .getMetadata()
                                        .setLabels(
                                            Map.of("cdi.kubevirt.io/applyStorageProfile", "true")))
                            .build())
                .map(
                    claim ->
                        Claims.requestedBytes(Cluster.admin().resource(claim).dryRun().create())))
        .containsExactly(
            64L << 20, 64L << 20, 64L << 20, 64L << 20, Sizes.required(64 << 20, 0.06));
  }

  @Test
  void labelsOfAnImageReachItsDataSourceAndItsClones() {
    Claim source =
        sandbox
            .claim("source")
            .on(Cluster.nodeA())
            .annotate(Annotations.POPULATED_FOR, "source")
            .edit(
                claim ->
                    claim
                        .getMetadata()
                        .setLabels(
                            Map.of(
                                INSTANCE_TYPE,
                                "small",
                                "os.kubevirt.io/name",
                                "debian",
                                "kubevirt.io/tier",
                                "gold")))
            .create();
    Dv adopting =
        Dv.create(sandbox, "source", "source: {blank: {}}, " + Dv.storage("decant-local", "16Mi"));
    adopting.awaitFilled();
    Await.asserted(
        () ->
            assertThat(Meta.annotations(adopting.get()))
                .containsEntry(Annotations.PRE_POPULATED, "source"));
    var dataSource =
        Cluster.admin()
            .resource(
                sandbox.create(
                    "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: os, labels: {kubevirt.io/tier: own}}, spec: {source: {pvc: {namespace: '', name: source}}}}"));
    Await.asserted(
        () ->
            assertThat(Meta.labels(dataSource.require()))
                .isEqualTo(
                    Map.of(
                        INSTANCE_TYPE,
                        "small",
                        "os.kubevirt.io/name",
                        "debian",
                        "kubevirt.io/tier",
                        "own")));

    Dv clone =
        Dv.create(
            sandbox, "clone", Dv.fromClaim(source) + Dv.storage("decant-local", "64Mi"), Dv.NOW);
    assertThat(clone.awaitCondition("Running", "Completed").message()).startsWith("Clone Complete");
    assertThat(sandbox.awaitEvent("clone", "Bound").getMessage()).isEqualTo("PVC clone Bound");
    assertThat(Meta.labels(clone.get())).containsOnlyKeys(INSTANCE_TYPE);

    sandbox.claim("plain").on(Cluster.nodeA()).create();
    dataSource.patch(
        PatchContext.of(PatchType.JSON_MERGE),
        "{\"spec\": {\"source\": {\"pvc\": {\"name\": \"plain\"}}}}");
    Await.asserted(
        () -> assertThat(Meta.labels(dataSource.require())).containsOnlyKeys("kubevirt.io/tier"));
  }

  @Test
  void anImportOutlivesItsPopulatorAndItsTemporariesServeDriversAndBackups(FileServer server) {
    TestStorage storage =
        TestStorage.in(
            sandbox,
            other ->
                other.setParameters(
                    Map.of(
                        "csi.storage.k8s.io/node-publish-secret-name",
                        "${pvc.annotations['team.example/key']}")));
    storage.hold(TestStorage.Operation.PROVISION);
    sandbox.create(
        "---\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {accessKeyId: a, secretKey: b}}");
    HasMetadata populator =
        sandbox.create(
            "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeImportSource, metadata: {name: os}, spec: {source: {http: {url: '%s', secretRef: login}}}}"
                .formatted(server.serve("disk", disk.bytes())));
    Claim claim =
        Populators.naming(storage.claim(sandbox, "disk"), populator)
            .annotate("team.example/key", "blue")
            .annotate("team.example/other", "x")
            .create();

    PersistentVolumeClaim prime =
        new Claim(sandbox, "prime-" + Meta.uid(claim.get()), false).await("to exist", _ -> true);
    assertThat(Meta.annotations(prime))
        .containsEntry("team.example/key", "blue")
        .doesNotContainKey("team.example/other");
    assertThat(Meta.labels(prime)).containsEntry("velero.io/exclude-from-backup", "true");
    Cluster.admin().resource(populator).delete();
    storage.allow(TestStorage.Operation.PROVISION);
    claim.awaitBound();
    disk.assertIn(claim);
    Leaks.awaitNone(claim);
  }

  /**
   * Forklift finds the importer through the temporary claim, and gives up after its fourth restart.
   */
  @Test
  void forkliftSeesAFailedImportAsARestartingContainer(FileServer server) {
    var image = new AtomicReference<>(new Disk(14));
    String url =
        server.serve("disk", exchange -> server.file(image.get().bytes()).handle(exchange));
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            "source: {http: {url: '%s', checksum: 'sha256:%s'}}, ".formatted(url, disk.checksum())
                + Dv.storage("decant-local", "16Mi"),
            Dv.NOW,
            Annotations.FORKLIFT_DISK + ": disk-1");
    volume.awaitCondition("Ready", "ChecksumError");
    String importer =
        new Claim(sandbox, "prime-" + Meta.uid(volume.claim().get()), false)
            .annotation(Annotations.IMPORT_POD);
    ContainerStatus worker =
        Await.until(
            "a restart",
            () ->
                Cluster.admin()
                    .pods()
                    .inNamespace(sandbox.namespace())
                    .withName(importer)
                    .require()
                    .getStatus()
                    .getContainerStatuses()
                    .getFirst(),
            now -> now.getRestartCount() > 0 && now.getLastState().getTerminated() != null);
    assertThat(worker.getLastState().getTerminated().getMessage()).contains("ChecksumError");
    assertThat(volume.get().status().phase()).isEqualTo("ImportInProgress");
    volume.claim().awaitEvent("ErrImportFailed");
    image.set(disk);
    disk.assertIn(volume.awaitFilled());
  }

  @Test
  void populatorsAreRegisteredOnceThatKindIsInstalled() {
    Cluster.admin()
        .resource(
            """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: volumepopulators.populator.storage.k8s.io
          annotations: {api-approved.kubernetes.io: unapproved}
        spec:
          group: populator.storage.k8s.io
          scope: Cluster
          names: {kind: VolumePopulator, plural: volumepopulators}
          versions:
            - {name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        """)
        .serverSideApply();
    Await.asserted(
        () ->
            assertThat(
                    Kubectl.output("kubectl get volumepopulators -o jsonpath={..sourceKind.kind}"))
                .isEqualTo("VolumeCloneSource VolumeImportSource VolumeUploadSource"));
  }

  @Test
  void theDefinitionsCannotBeDeletedWhileADataVolumeExists() {
    Dv.create(sandbox, "disk", "source: {blank: {}}, " + Dv.storage("decant-local", "16Mi"));
    Await.asserted(
        () ->
            assertThat(
                    Kubectl.output(
                            "kubectl delete --dry-run=server crd datavolumes.cdi.kubevirt.io dataimportcrons.cdi.kubevirt.io")
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.contains("--cascade=orphan")));
  }

  @Test
  void kubectlExplainsChoicesAndKubernetesOwnFields() {
    assertThat(
            Kubectl.output(
                "kubectl explain dv.spec.contentType; kubectl explain dv.spec.storage.selector.matchLabels; kubectl explain cdi.spec.workload.tolerations.key; kubectl explain cdi.spec.workload.affinity.nodeAffinity"))
        .containsPattern("ENUM:\\s+kubevirt\\s+archive")
        .doesNotContain("error");
  }
}
