package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.copying;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.json.JsonMapper;

/** Grants and temporaries, when the admission check or the signing key is not what it was. */
@OnCluster
@Isolated
class KeysAndGrantsClusterTest {
  private static final Resource<Secret> KEYS =
      Cluster.admin().secrets().inNamespace(Cluster.NAMESPACE).withName("decant-keys");

  private final Disk disk = new Disk(61);
  private final Sandbox golden;
  private final Sandbox tenant;
  private final FileServer server;

  @TempDir Path folder;

  KeysAndGrantsClusterTest(Sandbox golden, Sandbox tenant, FileServer server) {
    this.golden = golden;
    this.tenant = tenant;
    this.server = server;
  }

  @Test
  void aGrantThatTheApiServerDidNotAskForIsNeverStored() throws IOException {
    Claim source = golden.claim("source").on(Cluster.nodeA()).create();
    Sandbox.User user = tenant.user("user", Sandbox.may("", "persistentvolumeclaims", "*"));
    Claim.Builder stolen = copying(tenant.claim("stolen"), source);
    try (var controller = new ControllerHttp()) {
      String patch =
          controller
              .post(
                  "/api/admission",
                  """
                  {"request": {"uid": "1", "kind": {"kind": "PersistentVolumeClaim"}, "namespace": "%s",
                   "userInfo": {"username": "admin", "groups": ["system:masters"]}, "object": %s}}
                  """
                      .formatted(
                          tenant.namespace(), Serialization.SERIALIZATION.asJson(stolen.build())))
              .at("/response/patch")
              .asString();
      stolen.annotate(
          Annotations.GRANT,
          JsonMapper.shared()
              .readTree(Base64.getDecoder().decode(patch))
              .at("/0/value")
              .required(Annotations.GRANT)
              .asString());
    }
    HasMetadata binding = UpstreamImporter.bindIn(golden);
    Claim claim;
    try (Shell.Session upstream = golden.shell().start()) {
      Await.until(
          "Decant to stand down",
          () ->
              Cluster.admin()
                  .pods()
                  .resource(Cluster.controller())
                  .getLog()
                  .contains(upstream.name()));
      claim = stolen.createAs(user.client());
    } finally {
      Cluster.admin().resource(binding).delete();
    }

    claim.await("a verdict", now -> Meta.has(now, Annotations.REASON));
    assertThat(claim.annotation(Annotations.REASON)).isEqualTo("Unauthorized");
  }

  @Test
  void standingRequestsOutliveTheAdmissionChecksInstallation() throws IOException {
    Claim source = golden.claim("source").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Dv waiting =
        Dv.create(tenant, "waiting", Dv.fromClaim(source) + Dv.storage("decant-local", "64Mi"));
    waiting.awaitPhase("PendingPopulation");
    applyCron("nightly", "");
    awaitCron("nightly", "UpToDate");

    var webhooks = Cluster.admin().resources(MutatingWebhookConfiguration.class).withName("decant");
    MutatingWebhookConfiguration installed = webhooks.require();
    webhooks.delete();
    installed.setMetadata(new ObjectMetaBuilder().withName("decant").build());
    Cluster.admin().resource(installed).create();

    kubectl("annotate dataimportcron nightly decant.io/pollNow=");
    Await.until(
        "another poll",
        () -> kubectl("get dataimportcron nightly -o yaml"),
        yaml -> yaml.contains("Unauthorized") || !yaml.contains("pollNow"));
    assertThat(reasonOfCron("nightly")).isEqualTo("UpToDate");
    disk.assertIn(waiting.claim());
  }

  @Test
  void transfersGoOnWhenTheKeysAreDeletedUnderARunningController() {
    var rest = new CountDownLatch(1);
    Claim imported =
        importing(tenant.claim("imported"), server.serve("disk", disk.halting(rest))).create();
    imported.awaitAnnotation(Annotations.POD_PHASE, "Running");
    TestStorage storage = TestStorage.in(golden, TestStorage.preferring("copy"));
    Claim source = storage.claim(golden, "source").create();
    disk.writeTo(source);
    storage.hold(TestStorage.Operation.PROVISION);
    Claim clone = Populators.cloning(storage.claim(tenant, "clone"), source).create();
    clone.awaitAnnotation(Annotations.REASON, "WaitingForVolume");

    String uid = Meta.uid(KEYS.require());
    KEYS.delete();
    Await.until("new keys", KEYS::get, keys -> keys != null && !Meta.uid(keys).equals(uid));
    storage.allow(TestStorage.Operation.PROVISION);
    rest.countDown();

    for (Claim claim : List.of(imported, clone)) {
      disk.assertIn(claim.awaitAnnotation(Annotations.STATE, "Succeeded"));
      Leaks.awaitNone(claim);
    }
  }

  @Test
  void afterTheKeysAreLostNothingLeaksAndApplyingAgainMendsARequest() throws IOException {
    var rest = new CountDownLatch(1);
    String url = server.serve("disk", disk.halting(rest));
    Dv populated =
        Dv.create(
            tenant, "populated", Dv.fromUrl(url) + Dv.storage("decant-local", "16Mi"), Dv.NOW);
    Claim inPlace = importing(tenant.claim("in-place").block(), url).create();
    applyCron("client-side", "");
    applyCron("server-side", "--server-side");
    Claim source = golden.claim("source").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    awaitCron("client-side", "UpToDate");
    awaitCron("server-side", "UpToDate");
    // An unschedulable receiver holds the copy at its temporary claim and two pods.
    Claim.Builder wanted =
        Populators.cloning(tenant.claim("clone").on(Cluster.nodeB()), source)
            .annotate(Annotations.BIND_IMMEDIATELY, "true");
    Files.writeString(folder.resolve("clone"), Serialization.SERIALIZATION.asYaml(wanted.build()));
    Claim clone = new Claim(tenant, "clone", false);
    Stream.of(inPlace, populated.claim())
        .forEach(claim -> claim.awaitAnnotation(Annotations.POD_PHASE, "Running"));
    kubectl("cordon " + Cluster.nodeB());
    try {
      kubectl("apply -f clone");
      Await.until("both pods", () -> golden.pods().size() == 2);
      Cluster.withoutController(KEYS::delete);
    } finally {
      kubectl("uncordon " + Cluster.nodeB());
    }
    rest.countDown();

    disk.assertIn(populated.awaitFilled());
    disk.assertIn(inPlace.awaitAnnotation(Annotations.STATE, "Succeeded"));
    clone.awaitAnnotation(Annotations.REASON, "Unauthorized");
    Leaks.awaitNone(Meta.uid(clone.get()));
    awaitCron("client-side", "Unauthorized");
    awaitCron("server-side", "Unauthorized");

    kubectl("apply -f clone -f client-side");
    kubectl("apply --server-side -f server-side");

    awaitCron("client-side", "UpToDate");
    awaitCron("server-side", "UpToDate");
    disk.assertIn(clone.awaitAnnotation(Annotations.STATE, "Succeeded"));
    Leaks.awaitNone(clone, inPlace, populated.claim());
  }

  /** One with a Secret, and so with a grant. */
  private void applyCron(String name, String options) throws IOException {
    Files.writeString(
        folder.resolve(name),
        """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataImportCron
        metadata: {name: %s}
        spec:
          schedule: '@yearly'
          managedDataSource: %1$s
          template: {spec: {source: {http: {url: '%s', secretRef: %1$s}}, %s}}
        """
            .formatted(name, server.serve(name, disk.bytes()), Dv.storage("decant-local", "16Mi")));
    kubectl(
        "create secret generic "
            + name
            + " --from-literal accessKeyId=a --from-literal secretKey=b");
    kubectl("apply " + options + " -f " + name);
  }

  private void awaitCron(String name, String reason) {
    Await.until(name + " to be " + reason, () -> reasonOfCron(name), reason::equals);
  }

  private String reasonOfCron(String name) {
    return kubectl(
        "get dataimportcron "
            + name
            + " -o 'jsonpath={.status.conditions[?(@.type==\"UpToDate\")].reason}'");
  }

  private String kubectl(String arguments) {
    return Host.run(folder, "kubectl --namespace " + tenant.namespace() + " " + arguments);
  }
}
