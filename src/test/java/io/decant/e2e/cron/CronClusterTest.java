package io.decant.e2e.cron;

import static io.decant.e2e.support.Sandbox.may;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.DataImportCron;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.api.VolumeSnapshot;
import io.decant.e2e.storage.DriverClass;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Kubectl;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.NodeCopyClaims;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@OnCluster
class CronClusterTest {
  private static final String LOCAL = Dv.storage("decant-local", "16Mi");
  private static final String SELDOM = "schedule: '@yearly'";

  private final Disk first = new Disk(81);
  private final Disk second = new Disk(82);
  private final Sandbox sandbox;

  CronClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void theDataSourceMovesOnlyToACompleteImportAndAReadOneStays(FileServer server) {
    var published = new AtomicReference<>(first);
    var rest = new CountDownLatch(1);
    String url =
        server.serve(
            "os.img",
            exchange ->
                (published.get() == first ? server.file(first.bytes()) : second.halting(rest))
                    .handle(exchange));
    String sums =
        server.serve(
            "SHA256SUMS",
            exchange ->
                server
                    .file((published.get().checksum() + " *os.img\n").getBytes(UTF_8))
                    .handle(exchange));
    Cron cron =
        Cron.create(
            sandbox,
            "os",
            Dv.fromUrl(url) + LOCAL,
            SELDOM + ", importsToKeep: 1, checksumURL: '" + sums + "'");
    String old = cron.awaitImportAfter("");
    assertThat(old).isEqualTo(cron.importOf(first.checksum()));
    assertThat(new Dv(sandbox, old).get().getSpec().source().http().checksum())
        .isEqualTo("sha256:" + first.checksum());
    assertThat(Meta.labels(cron.dataSource()))
        .containsEntry("instancetype.kubevirt.io/default-preference", "linux");
    sandbox.create(
        "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: {name: foreign, labels: {%s: os}, annotations: {%s: forged}}, spec: {source: {blank: {}}, %s}}"
            .formatted(DataImportCron.LABEL, Annotations.IMPORT_OF, LOCAL));
    TestStorage held = TestStorage.in(sandbox);
    held.hold(TestStorage.Operation.PROVISION);
    Dv reader = Dv.create(sandbox, "reader", cron.asSource() + Dv.storage(held.name(), "32Mi"));
    reader.claim().await("to begin", claim -> Meta.has(claim, Annotations.PHASE));

    published.set(second);
    cron.pollNow();
    assertThat(cron.awaitCondition("Progressing", "ImportProgressing").status()).isEqualTo("True");
    assertThat(cron.resource().require().status().currentImports())
        .containsExactly(
            new DataImportCron.Import(
                cron.importOf(second.checksum()), "sha256:" + second.checksum()));
    assertThat(cron.dataSource().getSpec().source().pvc().name()).isEqualTo(old);
    rest.countDown();
    String latest = cron.awaitImportAfter(old);
    assertThat(cron.dataSource().getSpec().source().pvc().name()).isEqualTo(latest);

    assertThat(cron.resource().require().status().currentImports())
        .extracting(DataImportCron.Import::dataVolume)
        .containsExactly(latest);
    assertThat(Instant.parse(new Claim(sandbox, latest, false).annotation(Annotations.LAST_USE)))
        .isAfter(Instant.parse(new Claim(sandbox, old, false).annotation(Annotations.LAST_USE)));
    sandbox.awaitEvent("os", "ImportInUse");
    assertThat(cron.dataVolumes()).contains(old, latest);
    sandbox.create(
        "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: other}, spec: {source: {pvc: {name: %s, namespace: %s}}}}"
            .formatted(old, sandbox.namespace()));
    held.allow(TestStorage.Operation.PROVISION);
    first.assertIn(reader.awaitFilled());
    awaitKeptFor("DataSource");
    Kubectl.output("kubectl -n $1 delete datasource other", sandbox.namespace());
    Await.until("the old claim to go", () -> new Claim(sandbox, old, false).get() == null);
    assertThat(cron.dataVolumes()).as("a label makes nothing an import").contains("foreign");

    cron.resource().delete();
    second.assertIn(new Claim(sandbox, latest, false));
    assertThat(cron.dataSource()).as("retained by default").isNotNull();
  }

  private void awaitKeptFor(String kind) {
    Await.asserted(
        () ->
            assertThat(Kubectl.output("kubectl -n $1 get events", sandbox.namespace()))
                .contains("stays while a " + kind + " uses it"));
  }

  @Test
  void theNewestImportIsMadeReadyOnChosenNodes(FileServer server) {
    String storage = Dv.storage("decant", "16Mi");
    Cron cron =
        Cron.create(
            sandbox, "os", Dv.fromUrl(server.serve("os.img", first.bytes())) + storage, SELDOM);
    cron.annotate(Annotations.READY_ON_NODES, "everywhere");
    String imported = cron.awaitImportAfter("");
    assertThat(cron.awaitCondition("ReadyOnNodes", "InvalidRequest").message()).contains("labels");

    cron.annotate(Annotations.READY_ON_NODES, " kubernetes.io/os = linux ");
    cron.awaitCondition("ReadyOnNodes", "ReadyOnNodes");
    List<String> copies = NodeCopyClaims.of(sandbox);
    String home = NodeAgent.of(new Claim(sandbox, imported, false).awaitBound()).node();
    String other = home.equals(Cluster.nodeA()) ? Cluster.nodeB() : Cluster.nodeA();
    Claim clone =
        Dv.create(
                sandbox,
                "clone",
                cron.asSource() + storage,
                Annotations.SELECTED_NODE + ": " + other)
            .awaitFilled();

    assertThat(copies).containsExactly(clone.annotation(Annotations.NODE_COPY));
    first.assertIn(clone);
  }

  @Test
  void aTagIsImportedByItsDigestAndAnEarlierImportCanBePinned(@TempDir Path folder)
      throws IOException, GeneralSecurityException {
    try (var registry = new TagServer(folder)) {
      sandbox.create(
          new ConfigMapBuilder()
              .withNewMetadata()
              .withName("ca")
              .endMetadata()
              .addToData("ca.crt", registry.certificate())
              .build());
      registry.push(first);
      Cron cron =
          Cron.create(
              sandbox,
              "os",
              "source: {registry: {url: '"
                  + registry.url()
                  + ":stable', certConfigMap: ca}}, "
                  + LOCAL,
              SELDOM);
      String old = cron.awaitImportAfter("");

      String digest = registry.push(second);
      cron.pollNow();
      String latest = cron.awaitImportAfter(old);

      assertThat(latest).isEqualTo(cron.importOf(digest.substring("sha256:".length())));
      assertThat(new Dv(sandbox, latest).get().getSpec().source().registry().url())
          .isEqualTo(registry.url() + "@" + digest);
      assertThat(cron.dataVolumes()).containsExactlyInAnyOrder(old, latest);
      second.assertIn(new Claim(sandbox, latest, false));

      assertThatThrownBy(() -> cron.annotate(Annotations.PINNED_IMPORT, "os-absent"))
          .hasMessageContaining("no import of this DataImportCron");
      cron.annotate(Annotations.PINNED_IMPORT, old);
      cron.awaitCondition("UpToDate", "Pinned");
      cron.pollNow();
      first.assertIn(Dv.create(sandbox, "back", cron.asSource() + LOCAL, Dv.NOW).awaitFilled());
      assertThat(cron.dataSource().getSpec().source().pvc().name()).isEqualTo(old);
      cron.annotate(Annotations.PINNED_IMPORT, "");
      assertThat(cron.awaitImportAfter(old)).isEqualTo(latest);
    }
  }

  @Test
  void anEtagIsFollowedAndAFailedPollIsExplained(FileServer server) {
    Cron cron =
        Cron.create(
            sandbox,
            "os",
            Dv.fromUrl(server.url("os.img") + "?signature=hidden") + LOCAL,
            SELDOM + ", retentionPolicy: None");
    assertThat(cron.awaitCondition("Polled", "HttpError").message())
        .contains("404")
        .doesNotContain("hidden");
    cron.awaitCondition("UpToDate", "NoDigest");

    server.serve("os.img", first.bytes());
    cron.pollNow();
    String latest = cron.awaitImportAfter("");
    cron.pollNow();
    Await.until("the poll", () -> !Meta.has(cron.resource().require(), Annotations.POLL_NOW));
    assertThat(cron.dataVolumes())
        .as("the same ETag is not imported again")
        .containsExactly(latest);

    cron.resource().delete();
    Await.until(
        "all to go",
        () ->
            cron.dataSource() == null && cron.dataVolumes().isEmpty() && sandbox.pods().isEmpty());
  }

  @Test
  void aClaimInAnotherNamespaceTakesRightsAndIsKeptAsSnapshots(Sandbox golden) {
    DriverClass storage = DriverClass.in(golden, TestStorage.preferring("csi-clone"));
    var profile = Cluster.admin().resources(StorageProfile.class).withName(storage.name());
    Await.until("the profile", () -> profile.get() != null);
    profile.patch(
        PatchContext.of(PatchType.JSON_MERGE),
        "{\"spec\": {\"dataImportCronSourceFormat\": \"snapshot\"}}");
    Claim source = storage.claim(golden, "base").create();
    first.writeTo(source);
    var user = sandbox.user("tenant", may(Cdi.GROUP, "dataimportcrons", "create"));
    String secret = "source: {http: {url: 'http://tenant.invalid/', secretRef: login}}, " + LOCAL;
    Await.asserted(
        () ->
            assertThatThrownBy(() -> Cron.createAs(user.client(), sandbox, "os", secret, SELDOM))
                .hasMessageContaining("may not use the secret"));
    String template = Dv.fromClaim(source) + Dv.storage(storage.name(), "64Mi");
    Runnable create =
        () -> Cron.createAs(user.client(), sandbox, "os", template, "schedule: '@every 5s'");

    Await.asserted(
        () -> assertThatThrownBy(create::run).hasMessageContaining("may not use the claim"));
    golden.grant(user, may(Cdi.GROUP, "datavolumes/source", "create"));
    Await.asserted(() -> assertThatCode(create::run).doesNotThrowAnyException());
    var cron = new Cron(sandbox, "os");
    String old = cron.awaitImportAfter("");
    assertThat(old).isEqualTo(cron.importOf(Meta.uid(source.get())));
    assertThat(cron.resource().require().status().sourceFormat()).isEqualTo("snapshot");
    Await.until("the snapshot to replace its claim", () -> cron.dataVolumes().isEmpty());
    first.assertIn(
        Dv.create(sandbox, "clone", cron.asSource() + Dv.storage(storage.name(), ""))
            .awaitFilled());

    source.delete();
    storage.claim(golden, "base").create();
    String latest = cron.awaitImportAfter(old);
    assertThat(cron.dataSource().getSpec().source().snapshot().name()).isEqualTo(latest);
    assertThat(
            Cluster.admin()
                .resources(VolumeSnapshot.class)
                .inNamespace(sandbox.namespace())
                .list()
                .getItems())
        .map(Meta::name)
        .containsExactlyInAnyOrder(old, latest);
  }

  @Test
  void aFailedImportIsMadeAgainAndWhatIsInItsWayIsLeftAlone(FileServer server) throws IOException {
    var served = new AtomicReference<>(second);
    String url =
        server.serve("os.img", exchange -> server.file(served.get().bytes()).handle(exchange));
    String spec =
        SELDOM + ", checksumURL: '" + server.serve("sum", first.checksum().getBytes(UTF_8)) + "'";
    Claim squatter = sandbox.claim("os-" + first.checksum().substring(0, 12)).create();

    Cron cron = Cron.create(sandbox, "os", Dv.fromUrl(url) + LOCAL, spec);
    assertThat(cron.awaitCondition("UpToDate", "NameTaken").message()).contains(squatter.name());
    assertThat(cron.dataVolumes()).isEmpty();

    squatter.resource().delete();
    assertThat(cron.awaitCondition("UpToDate", "ImportFailed").message())
        .containsIgnoringCase("checksum mismatch");
    assertThat(cron.dataSource().getSpec().source().pvc()).isNull();
    try (var http = new ControllerHttp()) {
      assertThat(http.metric("kubevirt_cdi_dataimportcron_outdated")).isPositive();
    }

    served.set(first);
    cron.pollNow();
    first.assertIn(new Claim(sandbox, cron.awaitImportAfter(""), false));

    sandbox.create(
        "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataImportCron, metadata: {name: rival}, spec: {managedDataSource: os, template: {spec: {%s}}, %s}}"
            .formatted(Dv.fromUrl(url) + LOCAL, SELDOM));
    var rival = new Cron(sandbox, "rival");
    assertThat(rival.awaitCondition("UpToDate", "DataSourceAlreadyManaged").message())
        .contains("DataImportCron os");
    assertThat(rival.dataVolumes()).isEmpty();
  }

  @Test
  void whatCannotWorkIsRefusedAtOnce() {
    String http = Dv.fromUrl("http://files.example.test/os.img") + LOCAL;

    assertThatThrownBy(() -> Cron.create(sandbox, "os", http, "schedule: often"))
        .hasMessageContaining("five cron fields");
    assertThatThrownBy(() -> Cron.create(sandbox, "os", "source: {blank: {}}, " + LOCAL, SELDOM))
        .hasMessageContaining("registry, http or pvc");
    assertThatThrownBy(
            () ->
                Cron.create(
                    sandbox, "os", "sourceRef: {kind: DataSource, name: x}, " + LOCAL, SELDOM))
        .hasMessageContaining("registry, http or pvc");
    assertThatThrownBy(() -> Cron.create(sandbox, "os", http, SELDOM + ", checksumURL: SUMS"))
        .hasMessageContaining("checksumURL must be");
  }
}
