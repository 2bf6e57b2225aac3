package io.decant.e2e.move;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Sandbox;
import io.decant.move.handover.HeldVolume;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;

/** A VolumeMove that a test made. */
record Move(Sandbox sandbox, String name) {
  /** {@code spec} and {@code annotations} are the insides of YAML flow mappings. */
  static Move create(Sandbox sandbox, String name, String spec, String... annotations) {
    return createAs(Cluster.admin(), sandbox, name, spec, annotations);
  }

  static Move createAs(
      KubernetesClient client, Sandbox sandbox, String name, String spec, String... annotations) {
    String manifest =
        """
        apiVersion: decant.io/v1beta1
        kind: VolumeMove
        metadata: {name: %s, annotations: {%s}}
        spec: {%s}
        """
            .formatted(name, String.join(", ", annotations), spec);
    client
        .resource(
            client
                .getKubernetesSerialization()
                .unmarshal(manifest, GenericKubernetesResource.class))
        .inNamespace(sandbox.namespace())
        .create();
    return new Move(sandbox, name);
  }

  Resource<VolumeMove> resource() {
    return Cluster.admin()
        .resources(VolumeMove.class)
        .inNamespace(sandbox.namespace())
        .withName(name);
  }

  /** Returns its condition. Fails at once if the move ends in another phase. */
  Condition await(String phase) {
    VolumeMove move =
        Await.until(
            name + ": " + phase,
            () -> resource().require(),
            now -> now.ended() || phase.equals(now.status().phase()));
    assertThat(move.status().phase()).as("%s", move.status()).isEqualTo(phase);
    return move.status().conditions().getFirst();
  }

  Condition awaitReason(String reason) {
    return Await.until(
            name + ": " + reason,
            () -> Condition.find(resource().require().status().conditions(), Condition.COMPLETE),
            found -> found.filter(condition -> reason.equals(condition.reason())).isPresent())
        .orElseThrow();
  }

  /** Waits until Decant has no claim for it, and the namespace no volume beyond this number. */
  void awaitNoLeftovers(int volumes) {
    String key = sandbox.namespace() + "/" + name;
    Await.asserted(
        () -> {
          assertThat(
                  Cluster.admin()
                      .persistentVolumeClaims()
                      .inNamespace(Cluster.NAMESPACE)
                      .list()
                      .getItems())
              .noneMatch(claim -> Meta.is(claim, Annotations.REQUESTED_BY, key));
          assertThat(sandbox.volumes())
              .hasSize(volumes)
              .noneMatch(volume -> HeldVolume.of(volume).isPresent());
        });
  }
}
