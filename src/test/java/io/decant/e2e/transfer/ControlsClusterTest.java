package io.decant.e2e.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.decant.worker.support.WorkerFixture;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rate limits, pausing, and where claims land that wait for no pod. */
@OnCluster
class ControlsClusterTest {
  private final Sandbox sandbox;

  ControlsClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void anImportIsSlowedPausedAndGoesOnFromItsCheckpoint(FileServer server) {
    byte[] image = WorkerFixture.noise(193, 96 << 20);
    Dv volume =
        Dv.create(
            sandbox,
            "disk",
            Dv.fromUrl(server.serve("disk", image)) + Dv.storage("decant-local", "128Mi"),
            Dv.NOW,
            Annotations.RATE_LIMIT + ": 64Ki");
    Claim claim = volume.claim();
    claim.await("its first bytes", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
    annotate(volume, Annotations.RATE_LIMIT, "' 4 miB/s'");
    claim.await(
        "some checkpoints", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 24 << 20);

    annotate(volume, Annotations.PAUSED, "'True'");
    volume.awaitCondition("Ready", "Paused");
    Await.until("the worker to go", () -> sandbox.pods().isEmpty());
    long before = server.bytesServed();
    annotate(volume, Annotations.RATE_LIMIT, "null");
    annotate(volume, Annotations.PAUSED, "null");
    volume.awaitFilled();

    assertThat(server.bytesServed() - before).isLessThan(image.length - (12 << 20));
    assertThat(volume.get().status().restartCount()).isNull();
    assertThat(
            sandbox
                .shell()
                .mountReadOnly(claim)
                .run(Transfers.checksumScript(claim, image.length, "sha256sum | cut -c-64")))
        .isEqualTo(Disk.checksum(image));
  }

  @Test
  void aNodeCopyWaitsWhileAllItsClonesDo() {
    Claim source = sandbox.claim("source").on(Cluster.nodeA()).create();
    var disk = new Disk(194);
    disk.writeTo(source);
    String spec = Dv.fromClaim(source) + Dv.storage("decant-local", "64Mi");
    String elsewhere = Annotations.SELECTED_NODE + ": " + Cluster.nodeB();
    Dv slow = Dv.create(sandbox, "slow", spec, elsewhere, Annotations.RATE_LIMIT + ": 64Ki");
    slow.claim().await("its copy", now -> Meta.has(now, Annotations.NODE_COPY));
    annotate(slow, Annotations.PAUSED, "'true'");
    var copy =
        Cluster.admin()
            .persistentVolumeClaims()
            .inNamespace(Cluster.NAMESPACE)
            .withName(slow.claim().annotation(Annotations.NODE_COPY));
    Await.until(
        "the copy to pause",
        () ->
            Optional.ofNullable(copy.get())
                .filter(now -> Meta.is(now, Annotations.REASON, "Paused"))
                .isPresent());

    disk.assertIn(Dv.create(sandbox, "eager", spec, elsewhere).awaitFilled());
    slow.awaitCondition("Ready", "Paused");
  }

  @Test
  void disksOfOneOwnerOrGroupLandTogetherAndClonesSpread() {
    String storage = Dv.storage(sandbox.localClass(Map.of("pool", "xfs"), _ -> {}), "1Gi");
    Claim source =
        Dv.create(sandbox, "source", "source: {blank: {}}, " + storage, Dv.NOW).awaitFilled();
    HasMetadata machine =
        sandbox.create("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: machine}}");
    List<Dv> owned = new ArrayList<>();
    List<Dv> named = new ArrayList<>();
    List<Dv> loose = new ArrayList<>();
    for (int number = 0; number < 4; number++) {
      String spec = (number == 1 ? "source: {blank: {}}, " : Dv.fromClaim(source)) + storage;
      if (number < 3) {
        var volume =
            Serialization.SERIALIZATION.unmarshal(
                Dv.manifest("owned" + number, spec, Dv.NOW), DataVolume.class);
        volume.getMetadata().setOwnerReferences(List.of(Meta.controlledBy(machine)));
        owned.add(new Dv(sandbox, Meta.name(sandbox.create(volume))));
        named.add(
            Dv.create(
                sandbox,
                "named" + number,
                spec,
                Dv.NOW,
                Annotations.PLACEMENT_GROUP + ": " + (number == 0 ? "web" : "Web")));
      }
      loose.add(Dv.create(sandbox, "loose" + number, Dv.fromClaim(source) + storage, Dv.NOW));
    }

    assertThat(nodesOf(owned)).hasSize(1);
    assertThat(nodesOf(named)).hasSize(1);
    assertThat(nodesOf(Stream.of(owned, named, loose).flatMap(List::stream).toList())).hasSize(2);
  }

  private static Set<String> nodesOf(List<Dv> volumes) {
    return volumes.stream()
        .map(volume -> NodeAgent.of(volume.awaitFilled().awaitBound()).node())
        .collect(Collectors.toSet());
  }

  private static void annotate(Dv volume, String key, String yamlValue) {
    volume
        .resource()
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": %s}}}"
                .formatted(key, yamlValue.replace('\'', '"')));
  }
}
