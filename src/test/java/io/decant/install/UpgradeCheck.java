package io.decant.install;

import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Part of {@code ./dev test-release}: what users began and stored with the last release goes on in
 * this one.
 */
@OnCluster
class UpgradeCheck {
  private static final String MANIFEST = "decant-" + Labels.VERSION + ".yaml";
  private static final Path RELEASE = Path.of(System.getenv("DECANT_RELEASE"));
  private static final Path PREVIOUS = Path.of(System.getenv("DECANT_PREVIOUS_RELEASE"));
  private static final String UNINSTALL =
      "kubectl delete -l '!decant.io/keep' --ignore-not-found --cascade=foreground -f " + MANIFEST;

  private final Disk disk = new Disk(71);
  private final byte[] large = new byte[64 << 20];
  private final Sandbox golden;
  private final Sandbox tenant;
  private final FileServer server;

  UpgradeCheck(Sandbox golden, Sandbox tenant, FileServer server) {
    this.golden = golden;
    this.tenant = tenant;
    this.server = server;
    new Random(72).nextBytes(large);
  }

  @AfterEach
  void uninstall() {
    Host.run(RELEASE, UNINSTALL);
  }

  @Test
  void volumesTransfersAndStandingRequestsGoOn(FileServer slow) {
    install(PREVIOUS);
    List<Claim> finished = finishOneOfEachPlugin();
    var rest = new CountDownLatch(1);
    List<Claim> halfDone = beginImports(slow.serve("large", slow.stalling(large, rest)));
    Dv waiting = waitingCloneWithForgedMarks();
    var nightly = new AtomicReference<>(disk.bytes());
    createCron(server.serve("nightly", exchange -> server.file(nightly.get()).handle(exchange)));
    String first = awaitImportAfter("");

    install(RELEASE);

    halfDone.forEach(claim -> claim.await("a record", now -> Meta.has(now, Annotations.TRANSFER)));
    // The next workers are this release's, and must resume from the last one's checkpoints.
    tenant.pods().forEach(worker -> Cluster.admin().resource(worker).delete());
    long before = slow.bytesServed();
    rest.countDown();
    for (Claim claim : halfDone) {
      assertThat(
              tenant
                  .shell()
                  .mountReadOnly(follow(claim))
                  .run(Transfers.checksumScript(claim, large.length, "sha256sum | cut -c-64")))
          .isEqualTo(Disk.checksum(large));
      Leaks.awaitNone(claim);
    }
    assertThat(slow.bytesServed() - before)
        .as("bytes fetched for both")
        .isLessThan(large.length * 3L / 2);
    finished.forEach(disk::assertIn);
    assertThat(finished).noneMatch(claim -> Meta.has(claim.get(), Annotations.TRANSFER));
    disk.assertIn(waiting.claim());
    disk.assertIn(new Claim(golden, first, false));

    Host.run(RELEASE, UNINSTALL);
    install(RELEASE);

    Disk newer = new Disk(73);
    nightly.set(Arrays.copyOf(newer.bytes(), 2 * Disk.SIZE));
    kubectl("annotate dataimportcron nightly decant.io/pollNow=");
    newer.assertIn(new Claim(golden, awaitImportAfter(first), false));
  }

  private List<Claim> finishOneOfEachPlugin() {
    String url = server.serve("disk", disk.bytes());
    List<Dv> volumes =
        List.of(
            importDv("directory", url, "decant-local", "Filesystem"),
            importDv("image", url, "decant-image", "Filesystem"),
            importDv("device", url, "decant-local", "Block"));
    Claim annotated = follow(importing(tenant.claim("annotated"), url).create());
    return Stream.concat(volumes.stream().map(Dv::awaitFilled), Stream.of(annotated)).toList();
  }

  private List<Claim> beginImports(String url) {
    List<Claim> claims =
        List.of(
            importDv("half", url, "decant-local", "Filesystem").claim(),
            importing(tenant.claim("half-in-place").block(), url).create());
    claims.forEach(
        claim ->
            claim.await(
                "most of it",
                now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > large.length * 0.6));
    return claims;
  }

  private Dv waitingCloneWithForgedMarks() {
    disk.writeTo(golden.claim("public").create());
    new Disk(74).writeTo(golden.claim("private").create());
    golden.create(
        "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: os}, spec: {source: {pvc: {namespace: '', name: public}}}}");
    Dv volume =
        Dv.create(
            tenant,
            "waiting",
            "sourceRef: {kind: DataSource, namespace: %s, name: os}, ".formatted(golden.namespace())
                + Dv.storage("decant-local", "64Mi", "volumeMode: Filesystem"));
    volume
        .awaitPhase("PendingPopulation")
        .claim()
        .annotateAs(
            Cluster.admin(),
            Annotations.PHASE,
            "x",
            Annotations.SOURCE,
            "claim " + golden.namespace() + "/private");
    return volume;
  }

  private void createCron(String url) {
    kubectl("create secret generic login --from-literal accessKeyId=a --from-literal secretKey=b");
    golden.create(
        """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataImportCron
        metadata: {name: nightly}
        spec:
          schedule: '@yearly'
          managedDataSource: nightly
          template: {spec: {source: {http: {url: '%s', secretRef: login}}, %s}}
        """
            .formatted(url, Dv.storage("decant-local", "16Mi", "volumeMode: Filesystem")));
  }

  private String awaitImportAfter(String earlier) {
    return Await.until(
        "a new import",
        () -> kubectl("get dataimportcron nightly -o 'jsonpath={.status.lastImportedPVC.name}'"),
        name -> !name.isEmpty() && !name.equals(earlier));
  }

  private Dv importDv(String name, String url, String className, String mode) {
    return Dv.create(
        tenant,
        name,
        Dv.fromUrl(url) + Dv.storage(className, "64Mi", "volumeMode: " + mode),
        Dv.NOW);
  }

  private String kubectl(String arguments) {
    return Host.run(RELEASE, "kubectl --namespace " + golden.namespace() + " " + arguments);
  }

  private static void install(Path release) {
    Host.run(release, "kubectl apply --server-side -f decant-*.yaml");
    Host.run(
        release,
        "kubectl rollout status deployments,daemonsets --timeout=4m --namespace "
            + Cluster.NAMESPACE);
  }
}
