package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** Faults that would disturb any other test. */
@OnCluster
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class ProvisionerFaultsClusterTest {
  private final Sandbox sandbox;
  private final NodeAgent agent = new NodeAgent(Cluster.nodeA());

  ProvisionerFaultsClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @Test
  void killingTheControllerAndAnAgentLeavesNoDuplicateAndNoOrphan() {
    String immediate = sandbox.localClass(Map.of(), Volumes::immediate);
    List<HasMetadata> barrier = refuseVolumesForHeldClaims();
    Claim deleted = held("held-deleted", immediate);
    Claim kept = held("held-kept", immediate);
    String orphan = Volumes.nameFor(deleted);
    assertThat(stored()).filteredOn(folder -> folder.contains("/incoming/")).hasSize(2);

    // Each of these is at a step of its own when the two processes die.
    List<Claim> doomed = burst("doomed", immediate);
    doomed.getFirst().awaitBound();
    List<Claim> wanted = new ArrayList<>(burst("wanted", immediate));
    doomed.subList(0, doomed.size() / 2).forEach(claim -> claim.resource().delete());
    Cluster.killController();
    agent.kill();
    doomed.forEach(claim -> claim.resource().delete());
    deleted.delete();
    barrier.forEach(object -> Cluster.admin().resource(object).delete());
    wanted.add(kept);

    List<String> names = wanted.stream().map(claim -> Meta.name(claim.awaitBound())).toList();
    Await.asserted(
        () ->
            assertThat(stored())
                .noneMatch(folder -> folder.endsWith(orphan))
                .containsExactlyInAnyOrderElementsOf(
                    names.stream().map(name -> "default/volumes/" + name).toList()));
    Await.asserted(
        () ->
            assertThat(sandbox.volumes().stream().map(Meta::name))
                .containsExactlyInAnyOrderElementsOf(names));
  }

  @Test
  void afterARebootEachPathLeadsToItsOwnDeviceOrNowhere() {
    Claim first = sandbox.claim("first").block().on(agent.node()).create();
    Claim second = sandbox.claim("second").storageClass("decant-image").on(agent.node()).create();
    sandbox
        .shell()
        .mount(first, second)
        .run("echo first | dd of=/mnt/first conv=fsync; echo second >/mnt/second/file");
    String[] names = {Volumes.nameFor(first), Volumes.nameFor(second)};
    String detach = "for name; do losetup -d $(readlink /run/decant/$name); done; ";
    String links = "for name; do readlink /run/decant/$name || true; done";

    // Someone else detaches the devices, and a new volume is given one of their numbers.
    agent.run(detach, names);
    Await.until(
        "the devices to be free",
        () -> Stream.of(names).noneMatch(agent.run("losetup --list")::contains));
    Claim third = sandbox.claim("third").block().on(agent.node()).create();
    String thirdDevice =
        Await.until(
            "its device", () -> agent.run(links, Volumes.nameFor(third)), text -> !text.isEmpty());
    assertThat(agent.run(links, names).lines()).doesNotContain(thirdDevice);

    // A reboot takes the devices and empties /run.
    agent.run(detach + "rm /run/decant/$1", Volumes.nameFor(third));
    agent.kill();

    String read = "head -c6 /mnt/first; cat /mnt/second/file; tr -d '\\0' </mnt/third | wc -c";
    assertThat(sandbox.shell().mount(first, second, third).run(read).lines())
        .containsExactly("first", "second", "0");
  }

  @Test
  void aPodKeepsItsCsiVolumeWhileTheAgentIsKilledInSnapshots() {
    Claim claim = sandbox.claim("data").storageClass("decant").on(agent.node()).create();
    String write = "head -c 2M /dev/urandom | tee /mnt/data/file | cksum; sync /mnt/data/file";
    List<Snapshot> snapshots;
    String written;
    try (var pod = sandbox.shell().mount(claim).start()) {
      written = pod.run(write);
      snapshots = IntStream.range(0, 6).mapToObj(n -> Snapshot.request(claim, "s" + n)).toList();
      agent.kill();
      pod.run("echo neither frozen nor gone >/mnt/data/other; sync /mnt/data/other");
      snapshots.forEach(Snapshot::awaitReady);
    }

    Claim restored =
        sandbox.claim("restored").storageClass("decant").restoring(snapshots.getLast()).create();
    String read = "cksum </mnt/data/file; cksum </mnt/restored/file";
    assertThat(sandbox.shell().mount(claim, restored).run(read).lines())
        .containsExactly(written, written);
  }

  @Test
  void aCordonedNodeGetsNoNewVolumeButLosesItsOldOnes() {
    Claim old = sandbox.claim("old").on(agent.node()).create();
    PersistentVolume volume = old.awaitBound();
    String immediate = sandbox.localClass(Map.of(), Volumes::immediate);
    var node = Cluster.admin().nodes().withName(agent.node());
    node.unlock().accept(now -> now.getSpec().setUnschedulable(true));
    try {
      old.delete();
      Volumes.awaitDeleted(volume);

      assertThat(burst("new", immediate))
          .noneMatch(claim -> Volumes.node(claim.awaitBound()).equals(agent.node()));
    } finally {
      node.unlock().accept(now -> now.getSpec().setUnschedulable(false));
    }
  }

  private List<Claim> burst(String prefix, String storageClass) {
    return IntStream.range(0, 12)
        .mapToObj(
            number -> {
              Claim.Builder claim =
                  sandbox.claim(prefix + number).storageClass(storageClass).size("1Gi");
              return (number % 3 == 0 ? claim.block() : claim).create();
            })
        .toList();
  }

  /** A claim whose storage is allocated, and whose PersistentVolume cannot be created. */
  private Claim held(String name, String storageClass) {
    Claim claim = sandbox.claim(name).storageClass(storageClass).create();
    Await.until(
        "the refusal",
        () ->
            sandbox.events().stream()
                .anyMatch(
                    event ->
                        event.getInvolvedObject().getName().equals(name)
                            && event.getMessage().contains("held back")));
    return claim;
  }

  private List<HasMetadata> refuseVolumesForHeldClaims() {
    String name = sandbox.namespace();
    List<HasMetadata> barrier =
        List.of(
            sandbox.create(
                """
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: %s}
                spec:
                  matchConstraints:
                    resourceRules:
                      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [persistentvolumes]}
                  validations:
                    - expression: "!has(object.spec.claimRef) || !object.spec.claimRef.name.startsWith('held-')"
                      message: held back
                """
                    .formatted(name)),
            sandbox.create(
                """
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: %s}
                spec: {policyName: %s, validationActions: [Deny]}
                """
                    .formatted(name, name)));
    PersistentVolume probe = sandbox.claim("probe").on(agent.node()).create().awaitBound();
    probe.setMetadata(
        probe.getMetadata().edit().withName(name).withResourceVersion(null).withUid(null).build());
    probe.getSpec().getClaimRef().setName("held-probe");
    Await.asserted(
        () ->
            assertThatThrownBy(() -> Cluster.admin().resource(probe).dryRun().create())
                .hasMessageContaining("held back"));
    new Claim(sandbox, "probe", false).delete();
    return barrier;
  }

  /** This sandbox's folders on both nodes, and any folder that has no record. */
  private List<String> stored() {
    String script =
        "cd /var/lib/decant; for folder in default/*/pvc-*; do [ -d $folder ] || continue;"
            + " if [ ! -e $folder/volume.json ] || grep -qF \"$1\" $folder/volume.json; then echo $folder; fi; done";
    return Stream.of(Cluster.nodeA(), Cluster.nodeB())
        .flatMap(node -> new NodeAgent(node).run(script, sandbox.namespace()).lines())
        .toList();
  }
}
