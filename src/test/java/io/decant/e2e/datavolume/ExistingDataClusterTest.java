package io.decant.e2e.datavolume;

import static io.decant.e2e.support.Dv.NOW;
import static io.decant.e2e.support.Dv.fromUrl;
import static io.decant.e2e.support.Dv.storage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.Meta;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * DataVolumes whose data exists already, by a restore, an administrator or upstream, read nothing.
 */
@OnCluster
class ExistingDataClusterTest {
  private final Disk disk = new Disk(12);
  private final Sandbox sandbox;
  private final FileServer server;
  private final String spec;

  ExistingDataClusterTest(Sandbox sandbox, FileServer server) {
    this.sandbox = sandbox;
    this.server = server;
    spec = fromUrl(server.serve("other", new Disk(120).bytes())) + storage("decant-local", "64Mi");
  }

  @Test
  void claimsAreAdoptedOnlyWhenOneSideSaysSo() {
    Claim offered =
        sandbox.claim("offered").annotate(Annotations.POPULATED_FOR, "offered").create();
    Claim asked = sandbox.claim("asked").create();
    assertThatThrownBy(() -> Dv.create(sandbox, "asked", spec))
        .hasMessageContaining("Destination PVC " + sandbox.namespace() + "/asked already exists");
    Dv restoring =
        Dv.create(sandbox, "restored", spec, NOW, Annotations.PRE_POPULATED + ": restored");
    restoring.awaitCondition("Bound", "NotFound");
    Claim restored = sandbox.claim("restored").create();
    disk.writeTo(offered, asked, restored);

    for (Dv volume :
        List.of(
            restoring,
            Dv.create(sandbox, "offered", spec, NOW),
            Dv.create(sandbox, "asked", spec, NOW, Annotations.ALLOW_ADOPTION + ": 'true'"))) {
      assertThat(Meta.controls(volume.get(), volume.awaitFilled().get())).isTrue();
    }
    disk.assertIn(offered, asked, restored);
    assertThat(server.requests()).isZero();
  }

  @Test
  void aVolumeThatIsReservedForTheClaimIsUsedAsItIs() {
    TestStorage storage =
        TestStorage.in(sandbox, storageClass -> storageClass.setReclaimPolicy("Retain"));
    Claim earlier = storage.claim(sandbox, "earlier").create();
    disk.writeTo(earlier);
    var reserved = Cluster.admin().resource(earlier.awaitBound());
    earlier.delete();
    reserved.patch(
        PatchContext.of(PatchType.JSON_MERGE),
        "{\"spec\": {\"claimRef\": {\"name\": \"static\", \"uid\": null, \"resourceVersion\": null}}}");
    Await.until(
        "the volume to be available",
        () -> reserved.require().getStatus().getPhase().equals("Available"));

    disk.assertIn(
        Dv.create(sandbox, "static", spec, NOW, Annotations.CHECK_STATIC_VOLUME + ": 'true'")
            .awaitFilled());

    assertThat(server.requests()).isZero();
    reserved.patch(
        PatchContext.of(PatchType.JSON_MERGE),
        "{\"spec\": {\"persistentVolumeReclaimPolicy\": \"Delete\"}}");
  }

  @Test
  void whatUpstreamFinishedIsKeptWholeAndNeverFilledAgain() {
    // Pre-populated only so that Decant leaves it alone until it looks as upstream left it.
    Dv volume =
        Dv.create(
            sandbox,
            "old",
            spec + ", fromTheFuture: {kept: true}",
            NOW,
            Annotations.PRE_POPULATED + ": old",
            "cdi.kubevirt.io/storage.clone.token: opaque");
    volume.awaitCondition("Bound", "NotFound");
    Claim claim =
        sandbox
            .claim("old")
            .on(Cluster.nodeA())
            .annotate(Annotations.IMPORT + "endpoint", server.url("other"))
            .annotate(Annotations.POD_PHASE, "Succeeded")
            .annotate(Annotations.POD_RESTARTS, "2")
            .edit(
                draft ->
                    draft
                        .getMetadata()
                        .setOwnerReferences(List.of(Meta.controlledBy(volume.get()))))
            .create();
    disk.writeTo(claim);
    volume.awaitPhase("Succeeded");
    volume
        .resource()
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": null}}}"
                .formatted(Annotations.PRE_POPULATED));
    volume
        .resource()
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"status\": {\"alsoFromTheFuture\": 1, \"conditions\": []}}");

    volume.awaitCondition("Ready", "Succeeded");
    assertThat(volume.get().status().restartCount()).isEqualTo(2);
    assertThat(
            Cluster.admin()
                .raw(
                    "/apis/cdi.kubevirt.io/v1beta1/namespaces/"
                        + sandbox.namespace()
                        + "/datavolumes/old"))
        .contains("\"fromTheFuture\":{\"kept\":true}", "\"alsoFromTheFuture\":1", "opaque");
    disk.assertIn(claim);

    claim.delete();
    volume.awaitCondition("Bound", "NotFound");
    assertThat(volume.get().status().phase()).isEqualTo("Succeeded");
    assertThat(claim.get()).isNull();
    assertThat(server.requests()).isZero();
  }

  @Test
  void anImportThatUpstreamLeftUnfinishedIsCompleted() {
    Dv volume =
        Dv.create(
            sandbox,
            "half",
            fromUrl(server.serve("disk", disk.bytes())) + storage("decant-local", "64Mi"),
            Annotations.PRE_POPULATED + ": half");
    sandbox
        .claim("half")
        .on(Cluster.nodeA())
        .annotate(Annotations.POD_PHASE, "Running")
        .annotate(Annotations.USE_POPULATOR, "true")
        .edit(
            draft -> {
              draft.getMetadata().setOwnerReferences(List.of(Meta.controlledBy(volume.get())));
              draft
                  .getSpec()
                  .setDataSourceRef(
                      new TypedObjectReference(
                          Cdi.GROUP,
                          "VolumeImportSource",
                          "volume-import-source-" + Meta.uid(volume.get()),
                          null));
            })
        .create();

    disk.assertIn(volume.awaitFilled());
  }
}
