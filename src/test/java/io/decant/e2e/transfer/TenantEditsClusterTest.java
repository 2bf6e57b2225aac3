package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a tenant writes on a claim, success means the bytes that were asked for. */
@OnCluster
class TenantEditsClusterTest {
  private final Disk first = new Disk(31);
  private final Disk second = new Disk(32);
  private final Sandbox sandbox;
  private final KubernetesClient tenant;

  TenantEditsClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
    tenant = sandbox.user("tenant", Sandbox.may("", "persistentvolumeclaims", "*")).client();
  }

  @Test
  void aTenantCannotChooseTheSourceOfAnAdministratorsDataVolume(Sandbox golden) {
    Claim offered = golden.claim("public").on(Cluster.nodeA()).create();
    Claim hidden = golden.claim("private").on(Cluster.nodeA()).create();
    first.writeTo(offered);
    second.writeTo(hidden);
    golden.create(
        "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: os}, spec: {source: {pvc: {namespace: '', name: public}}}}");
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            "sourceRef: {kind: DataSource, namespace: %s, name: os}, ".formatted(golden.namespace())
                + Dv.storage("decant-local", "64Mi", "volumeMode: Filesystem"));
    Claim claim = volume.awaitPhase("PendingPopulation").claim();

    claim.annotateAs(
        tenant,
        Annotations.PHASE,
        "x",
        Annotations.SOURCE,
        "claim " + golden.namespace() + "/private");

    first.assertIn(sandbox.shell().on(Cluster.nodeA()), claim);
  }

  @Test
  void aDataVolumesWaitingClaimCannotBePassedOffAsRestored(FileServer server) {
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", first.bytes()))
                + Dv.storage("decant-local", "16Mi", "volumeMode: Filesystem"),
            Annotations.USE_POPULATOR + ": 'false'");
    Claim claim = volume.awaitPhase("WaitForFirstConsumer").claim();
    claim.awaitAnnotation(Annotations.REASON, "WaitForFirstConsumer");

    claim.annotateAs(tenant, Annotations.CREATED_FOR, null, Annotations.POPULATED_FOR, "disk");

    Await.throughout(Duration.ofSeconds(4), () -> assertThat(volume.get().succeeded()).isFalse());
    claim.annotateAs(tenant, Annotations.BIND_IMMEDIATELY, "true");
    first.assertIn(volume.awaitFilled());
  }

  @Test
  void aWaitingClaimThatItsUserMarksAsFilledCanBeAdopted(FileServer server) {
    Claim claim =
        sandbox
            .claim("disk")
            .annotate(Annotations.IMPORT + "endpoint", server.url("disk"))
            .create();
    claim.awaitAnnotation(Annotations.REASON, "WaitForFirstConsumer");

    claim.annotateAs(tenant, Annotations.POPULATED_FOR, "disk");

    Dv.create(sandbox, "disk", Dv.fromUrl(server.url("disk")) + Dv.storage("decant-local", "16Mi"))
        .awaitPhase("Succeeded");
    assertThat(sandbox.pods()).isEmpty();
  }

  @Test
  void marksOfSuccessInMidImportHaveNoEffect(FileServer server) {
    var rest = new CountDownLatch(1);
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", first.halting(rest)))
                + Dv.storage("decant-local", "16Mi"),
            Dv.NOW);
    Claim claim = awaitProgress(volume.claim());
    Claim prime = new Claim(sandbox, claim.annotation(Annotations.PRIME_CLAIM), false);
    Claim inPlace =
        awaitProgress(importing(sandbox.claim("in-place"), server.url("disk")).create());

    claim.annotateAs(tenant, "decant.io/filledVolume", Meta.name(prime.awaitBound()));
    inPlace.annotateAs(tenant, Annotations.STATE, "Succeeded");

    Await.throughout(
        Duration.ofSeconds(4), () -> assertThat(Claims.volumeName(claim.get())).isEmpty());
    inPlace.awaitAnnotation(Annotations.STATE, "Running");
    rest.countDown();
    first.assertIn(volume.awaitFilled());
    first.assertIn(follow(inPlace));
  }

  @Test
  void anImportStartsAgainWhenItsTemporaryClaimLosesItsSeal(FileServer server) {
    var rest = new CountDownLatch(1);
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", first.halting(rest)))
                + Dv.storage("decant-local", "16Mi"),
            Dv.NOW);
    Claim claim = awaitProgress(volume.claim());

    new Claim(sandbox, claim.annotation(Annotations.PRIME_CLAIM), false)
        .annotateAs(tenant, Annotations.SEAL, null);

    claim.awaitAnnotation(Annotations.POD_RESTARTS, "1");
    rest.countDown();
    first.assertIn(volume.awaitFilled());
    Leaks.awaitNone(claim);
  }

  @Test
  void aClaimThatIsAskedForAgainNeverSucceedsWithItsOldBytes(FileServer server) {
    Claim claim =
        follow(importing(sandbox.claim("disk"), server.serve("a", first.bytes())).create());

    claim.annotateAs(
        tenant,
        Annotations.STATE,
        null,
        Annotations.POD_PHASE,
        null,
        Annotations.LEGACY_IMPORT_STATUS,
        null,
        Annotations.IMPORT + "endpoint",
        server.serve("b", second.bytes()),
        Annotations.IMPORT + "checksum",
        "sha256:" + second.checksum());

    claim.await(
        "an end", now -> Meta.is(now, Annotations.STATE, "Failed") || Transfers.succeeded(now));
    assertThat(claim.annotation(Annotations.REASON)).isEqualTo("TargetNotEmpty");
    first.assertIn(claim);
    claim.annotateAs(tenant, Annotations.REPLACE, "true");
    second.assertIn(claim.awaitAnnotation(Annotations.STATE, "Succeeded"));
  }

  @ParameterizedTest(name = "block {0}")
  @ValueSource(booleans = {false, true})
  void anImportWhoseQueryChangesHoldsOnlyTheNewImage(boolean block, FileServer server) {
    int size = 96 << 20;
    Map<String, byte[]> images = Map.of("id=a", new byte[size], "id=b", new byte[size]);
    images.forEach((query, bytes) -> new Random(query.hashCode()).nextBytes(bytes));
    var never = new CountDownLatch(1);
    String url =
        server.serve(
            "disk",
            exchange -> {
              String query = exchange.getRequestURI().getQuery();
              byte[] image = images.get(query);
              (query.equals("id=a") ? server.stalling(image, never) : server.file(image))
                  .handle(exchange);
            });
    Claim.Builder draft = importing(sandbox.claim("disk").size("128Mi"), url + "?id=a");
    Claim claim = (block ? draft.block() : draft).create();
    claim.await("half", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > size / 2);

    claim.annotateAs(tenant, Annotations.IMPORT + "endpoint", url + "?id=b");

    assertThat(
            sandbox
                .shell()
                .mountReadOnly(follow(claim))
                .run(Transfers.checksumScript(claim, size, "sha256sum | cut -c-64")))
        .isEqualTo(Disk.checksum(images.get("id=b")));
    never.countDown();
  }

  @Test
  void replacingSaysWhyItDoesNothingToAFilledClaim(FileServer server) {
    String url = server.serve("disk", first.bytes());
    Claim claim = follow(importing(sandbox.claim("disk"), url).create());
    Dv volume =
        Dv.create(sandbox, "volume", Dv.fromUrl(url) + Dv.storage("decant-local", "16Mi"), Dv.NOW);
    volume.awaitFilled();

    claim.annotateAs(tenant, Annotations.REPLACE, "true");
    volume
        .resource()
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"decant.io/replace\": \"true\"}}}");

    assertThat(claim.awaitEvent("AlreadyFilled").getMessage()).contains(Annotations.STATE);
    sandbox.awaitEvent("volume", "AlreadyFilled");
    first.assertIn(claim);
  }

  @Test
  void aBlankDiskThatReplacesADeviceIsZeros() {
    Claim device = sandbox.claim("device").size("16Mi").block().create();
    first.writeTo(device);

    device.annotateAs(tenant, Annotations.IMPORT + "source", "none", Annotations.REPLACE, "true");

    assertThat(
            sandbox.shell().mountReadOnly(follow(device)).run("sha256sum </mnt/device | cut -c-64"))
        .isEqualTo(Disk.checksum(new byte[16 << 20]));
  }

  private static Claim awaitProgress(Claim claim) {
    claim.await("progress", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
    return claim;
  }
}
