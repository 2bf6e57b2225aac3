package io.decant.e2e.move;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Meta;
import io.decant.api.ObjectTransfer;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import org.junit.jupiter.api.Test;

@OnCluster
class ObjectTransferClusterTest {
  private final Disk disk = new Disk(192);

  @Test
  void aDataVolumeGoesToAnotherNamespaceOnceItFitsAndItsClaimComesBack(
      Sandbox from, Sandbox to, FileServer server) {
    Claim claim =
        Dv.create(
                from,
                "disk",
                Dv.fromUrl(server.serve("disk", disk.bytes())) + Dv.storage("decant-local", "16Mi"),
                Dv.NOW)
            .awaitFilled();
    String volume = Meta.uid(claim.awaitBound());
    long requests = server.requests();
    to.create(
        "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {requests.storage: 1Mi}}}");

    Resource<ObjectTransfer> there =
        transfer(
            from,
            "kind: DataVolume, name: disk",
            "namespace: " + to.namespace() + ", name: renamed");
    Await.until(
        "the quota's refusal",
        () -> String.valueOf(there.require().status()).contains("exceeded quota"));
    assertThat(claim.phase()).isEqualTo("Bound");
    Cluster.admin().resourceQuotas().inNamespace(to.namespace()).delete();
    Await.until("the transfer", there::require, ObjectTransfer::complete);

    Claim arrived = new Dv(to, "renamed").awaitFilled();
    assertThat(Meta.controls(new Dv(to, "renamed").get(), arrived.get())).isTrue();
    assertThat(new Dv(from, "disk").resource().get()).isNull();
    assertThat(claim.get()).isNull();

    Resource<ObjectTransfer> back;
    try (var user = to.shell().mount(arrived).start()) {
      back =
          transfer(
              to,
              "kind: PersistentVolumeClaim, name: renamed, requiredAnnotations: {may: leave}",
              "namespace: " + from.namespace());
      Await.until(
          "the refusal",
          () -> String.valueOf(back.require().status()).contains("requiredAnnotations"));
      arrived.annotate("may", "leave");
      Await.until("the wait", () -> String.valueOf(back.require().status()).contains(user.name()));
    }
    Await.until("the way back", back::require, ObjectTransfer::complete);
    var returned = new Claim(from, "renamed", false);
    disk.assertIn(returned);
    assertThat(returned.get().getMetadata().getOwnerReferences()).isEmpty();
    assertThat(Meta.uid(returned.awaitBound())).isEqualTo(volume);
    assertThat(returned.awaitBound().getSpec().getPersistentVolumeReclaimPolicy())
        .isEqualTo("Delete");
    assertThat(server.requests()).isEqualTo(requests);
  }

  @Test
  void badRequestsAreRefusedWithTheirCause(Sandbox sandbox) {
    sandbox.claim("taken").create();
    assertThatThrownBy(() -> transfer(sandbox, "kind: DataVolume, name: x", ""))
        .hasMessageContaining("Target namespace and/or target name must be supplied");
    assertThatThrownBy(() -> transfer(sandbox, "kind: VolumeSnapshot, name: x", "name: z"))
        .hasMessageContaining("Unsupported kind");
    assertThatThrownBy(
            () -> transfer(sandbox, "kind: PersistentVolumeClaim, name: x", "name: taken"))
        .hasMessageContaining("already exists");
  }

  private static Resource<ObjectTransfer> transfer(Sandbox from, String source, String target) {
    HasMetadata created =
        from.create(
            """
            apiVersion: cdi.kubevirt.io/v1beta1
            kind: ObjectTransfer
            metadata: {generateName: test-}
            spec: {source: {namespace: %s, %s}, target: {%s}}
            """
                .formatted(from.namespace(), source, target));
    return Cluster.admin().resources(ObjectTransfer.class).withName(Meta.name(created));
  }
}
