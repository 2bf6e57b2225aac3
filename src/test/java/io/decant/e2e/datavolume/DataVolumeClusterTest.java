package io.decant.e2e.datavolume;

import static io.decant.e2e.support.Dv.NOW;
import static io.decant.e2e.support.Dv.fromClaim;
import static io.decant.e2e.support.Dv.fromUrl;
import static io.decant.e2e.support.Dv.storage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.e2e.storage.DriverClass;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A DataVolume's life, on each kind of storage. */
@OnCluster
class DataVolumeClusterTest {
  private static final String PREFERENCE = "instancetype.kubevirt.io/default-preference";

  private final Disk disk = new Disk(10);

  /** As virt-controller does for one of a virtual machine's dataVolumeTemplates. */
  @Test
  void kubeVirtsSequence(Sandbox sandbox, FileServer server, @TempDir Path folder)
      throws IOException {
    try (var volumes = new History<>(sandbox, DataVolume.class)) {
      Dv volume =
          Dv.create(
              sandbox,
              "root",
              fromUrl(server.serve("disk", disk.qcow2(folder))) + storage("decant-local", "32Mi"),
              Annotations.ALLOW_ADOPTION + ": 'true'");
      Claim claim = volume.awaitPhase("PendingPopulation").claim();
      assertThat(Meta.controls(volume.get(), claim.get())).isTrue();
      assertThat(Meta.labels(claim.get()))
          .containsEntry("app", "containerized-data-importer")
          .containsEntry(Labels.FILLING_UP_ALERT, "disabled");
      assertThat(Claims.requestedBytes(claim.get())).isEqualTo(35_567_698);
      assertThat(claim.get().getSpec().getDataSourceRef().getName())
          .isEqualTo("volume-import-source-" + Meta.uid(volume.get()));
      assertThat(sandbox.pods()).isEmpty();

      String seen =
          sandbox
              .shell()
              .on(Cluster.nodeB())
              .mount(claim)
              .run(
                  "id -u; "
                      + Disk.checksumScript(claim)
                      + "; stat -c %s /mnt/root/disk.img; : >>/mnt/root/disk.img");

      assertThat(seen.lines()).containsExactly("107", disk.checksum(), Integer.toString(32 << 20));
      DataVolume.Status status = volume.awaitPhase("Succeeded").get().status();
      assertThat(status.claimName()).isEqualTo("root");
      assertThat(status.progress()).isEqualTo("100.0%");
      assertThat(status.conditions())
          .extracting(Condition::type, Condition::status, Condition::reason)
          .containsExactly(
              tuple("Bound", "True", "Bound"),
              tuple("Ready", "True", "Succeeded"),
              tuple("Running", "False", "Completed"));
      assertThat(volumes.changes("root", version -> Optional.ofNullable(version.status().phase())))
          .endsWith("PendingPopulation", "ImportScheduled", "ImportInProgress", "Succeeded");
      assertThat(
              Host.run(folder, "kubectl -n $1 get dv", sandbox.namespace())
                  .lines()
                  .map(line -> List.of(line.split(" +")).subList(0, 3)))
          .containsExactly(
              List.of("NAME", "PHASE", "PROGRESS"), List.of("root", "Succeeded", "100.0%"));
      Leaks.awaitNone(claim);
    }
  }

  @Test
  void aProvisionerThatKnowsNoPopulatorsIsFilledInPlace(Sandbox sandbox, FileServer server) {
    TestStorage naive =
        TestStorage.in(
            sandbox,
            TestStorage.awaitingConsumer()
                .andThen(storage -> storage.setProvisioner(TestStorage.NAIVE_PROVISIONER)));
    Dv imported =
        Dv.create(
            sandbox,
            "imported",
            fromUrl(server.serve("disk", disk.bytes())) + storage(naive.name(), "16Mi"));
    Claim claim = imported.awaitPhase("WaitForFirstConsumer").claim();
    assertThat(claim.get().getSpec().getDataSourceRef()).isNull();

    // KubeVirt binds the claim with a pod that does nothing.
    sandbox.shell().on(Cluster.nodeB()).mount(claim).run("true");
    imported.awaitFilled();
    Claim cloned =
        Dv.create(sandbox, "cloned", fromClaim(claim) + storage(naive.name(), "16Mi"), NOW)
            .awaitFilled();

    disk.assertIn(claim, cloned);
    cloned.awaitEvent("NoPopulator");
    Claim refused = Populators.cloning(naive.claim(sandbox, "refused"), claim).create();
    assertThat(refused.awaitEvent("NoPopulator").getMessage()).contains("use a DataVolume");
  }

  @Test
  void clonesComeFromClaimsSnapshotsAndDataSourcesWithTheirLabels(Sandbox sandbox) {
    DriverClass csi = DriverClass.in(sandbox);
    HasMetadata dataSource =
        sandbox.create(
            """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataSource
        metadata: {name: latest, labels: {instancetype.kubevirt.io/default-instancetype: small}}
        spec: {source: {pvc: {namespace: '', name: source}}}
        """);
    Supplier<List<Condition>> ready =
        () ->
            Optional.ofNullable(
                    Cluster.admin()
                        .resources(DataSource.class)
                        .inNamespace(sandbox.namespace())
                        .withName(Meta.name(dataSource))
                        .require()
                        .getStatus())
                .map(DataSource.Status::conditions)
                .orElse(List.of());
    Await.asserted(
        () ->
            assertThat(ready.get())
                .extracting(Condition::status, Condition::reason)
                .containsExactly(tuple("False", "NotFound")));
    Claim source =
        csi.claim(sandbox, "source")
            .edit(claim -> claim.getMetadata().getLabels().put(PREFERENCE, "debian"))
            .create();
    disk.writeTo(source);
    Snapshot.take(source, "frozen");
    Await.asserted(
        () -> assertThat(ready.get()).extracting(Condition::status).containsExactly("True"));

    Dv byReference =
        Dv.create(
            sandbox,
            "by-reference",
            "sourceRef: {kind: DataSource, name: latest}, " + storage(csi.name(), "64Mi"));
    Dv bySnapshot =
        Dv.create(
            sandbox,
            "by-snapshot",
            "source: {snapshot: {namespace: %s, name: frozen}}, ".formatted(sandbox.namespace())
                + storage(csi.name(), ""));
    Dv asWritten =
        Dv.create(
            sandbox,
            "as-written",
            fromClaim(source)
                + "pvc: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}}"
                    .formatted(csi.name()));
    Dv external =
        Dv.create(
            sandbox,
            "external",
            storage(
                csi.name(), "64Mi", "dataSourceRef: {kind: PersistentVolumeClaim, name: source}"));

    disk.assertIn(
        byReference.awaitFilled(),
        bySnapshot.awaitFilled(),
        asWritten.awaitFilled(),
        external.awaitFilled());
    assertThat(Meta.labels(byReference.claim().get()))
        .containsEntry(PREFERENCE, "debian")
        .containsEntry("instancetype.kubevirt.io/default-instancetype", "small");
    assertThat(Claims.requestedBytes(asWritten.claim().get())).isEqualTo(64 << 20);
    assertThat(Claims.requestedBytes(bySnapshot.claim().get())).isEqualTo(64 << 20);
  }

  @Test
  void aPermanentFailureEndsInFailedWithItsCause(Sandbox sandbox, FileServer server) {
    String page =
        server.serve(
            "login",
            exchange -> {
              byte[] html = "<!DOCTYPE html><html><body>Sign in</body></html>".getBytes(UTF_8);
              exchange.getResponseHeaders().set("Content-Type", "text/html");
              exchange.sendResponseHeaders(200, html.length);
              exchange.getResponseBody().write(html);
            });
    Dv signIn = Dv.create(sandbox, "sign-in", fromUrl(page) + storage("decant-local", "16Mi"), NOW);
    Dv small =
        Dv.create(
            sandbox,
            "small",
            fromUrl(server.serve("disk", disk.bytes())) + storage("decant-local", "2Mi"),
            NOW);

    assertThat(signIn.awaitPhase("Failed").awaitCondition("Running", "Error").message())
        .contains("text/html");
    assertThat(small.awaitPhase("Failed").awaitCondition("Running", "Error").message())
        .contains("too small to contain image", "needs 4Mi", "Ask for a larger size");
    assertThat(signIn.claim().phase()).isEqualTo("Pending");
    Leaks.awaitNone(signIn.claim(), small.claim());
  }

  @Test
  void aQuotaThatBlocksIsNamedAndAnImportInPlaceNeedsNoMoreThanItsClaim(
      Sandbox sandbox, FileServer server, @TempDir Path folder) throws IOException {
    HasMetadata quota =
        sandbox.create(
            "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: thrifty}, spec: {hard: {requests.storage: 22Mi}}}");
    Await.until(
        "the quota to be counted",
        () ->
            !Cluster.admin()
                .resourceQuotas()
                .inNamespace(sandbox.namespace())
                .withName(Meta.name(quota))
                .require()
                .getStatus()
                .getUsed()
                .isEmpty());
    String image = fromUrl(server.serve("disk", disk.qcow2(folder)));

    Dv large = Dv.create(sandbox, "large", image + storage("decant-local", "64Mi"), NOW);
    Dv fitting = Dv.create(sandbox, "fitting", image + storage("decant-local", "20Mi"), NOW);

    assertThat(large.awaitCondition("Bound", "ErrExceededQuota").message()).contains("thrifty");
    assertThat(fitting.awaitCondition("Bound", "ErrExceededQuota").message())
        .as("its temporary claim")
        .contains("thrifty");
    fitting.resource().delete();
    disk.assertIn(
        Dv.create(
                sandbox,
                "in-place",
                image + storage("decant-local", "20Mi"),
                NOW,
                Annotations.USE_POPULATOR + ": 'false'")
            .awaitFilled());
  }
}
