package io.decant.e2e.transfer;

import static io.decant.e2e.support.Sandbox.may;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.NodeCopyClaims;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Many clones of one source, on the node that lacks it. */
@OnCluster
class NodeCopyClusterTest {
  private static final String ON_OTHER_NODE = Annotations.SELECTED_NODE + ": " + Cluster.nodeB();

  private final Disk disk = new Disk(181);
  private final Sandbox golden;

  NodeCopyClusterTest(Sandbox golden) {
    this.golden = golden;
  }

  @Test
  void aSourceCrossesOnceForEachOfItsStates(Sandbox tenant) {
    String retaining =
        golden.csiClass(Map.of("pool", "reflink"), found -> found.setReclaimPolicy("Retain"));
    Claim source = golden.claim("source").storageClass(retaining).on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Set<String> senders = ConcurrentHashMap.newKeySet();
    Function<String, Dv> cloning =
        name ->
            Dv.create(
                tenant,
                name,
                Dv.fromClaim(source) + Dv.storage(retaining, "64Mi", "volumeMode: Filesystem"),
                ON_OTHER_NODE);
    List<Claim> clones = new ArrayList<>();
    try (var _ = golden.watch(Pod.class, pod -> noteSender(pod, senders))) {
      Stream.of("a", "b", "c").map(cloning).toList().forEach(dv -> clones.add(dv.awaitFilled()));
      clones.add(cloning.apply("later").awaitFilled());
    }
    disk.assertIn(clones.toArray(Claim[]::new));
    String first = clones.getFirst().annotation(Annotations.NODE_COPY);
    assertThat(senders).hasSize(1);
    assertThat(NodeCopyClaims.of(golden)).containsExactly(first);

    // In the agent's pod, where the controller is as blind to a writer as if it were down.
    new NodeAgent(Cluster.nodeA())
        .run(
            "unshare -m /bin/sh -ec 'mount -n /run/decant/$0 /tmp; printf new | dd of=/tmp/disk.img conv=notrunc status=none; umount -n /tmp' $1",
            Meta.name(source.awaitBound()));
    Claim fresh = cloning.apply("fresh").awaitFilled();
    assertThat(tenant.shell().mountReadOnly(fresh).run("head -c 3 /mnt/fresh/disk.img"))
        .isEqualTo("new");
    NodeCopyClaims.awaitGone(first);

    clones.add(fresh);
    Stream.concat(Stream.of(source), clones.stream())
        .forEach(
            claim ->
                Cluster.admin()
                    .resource(claim.awaitBound())
                    .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        "{\"spec\": {\"persistentVolumeReclaimPolicy\": \"Delete\"}}"));
    source.delete();
    NodeCopyClaims.awaitGone(fresh.annotation(Annotations.NODE_COPY));
    Leaks.awaitNone(clones.toArray(Claim[]::new));
  }

  @Test
  void aCopyServesNoTenantWithoutTheRightToItsSource(Sandbox tenant) {
    Claim source =
        golden.claim("source").storageClass("decant").block().on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Snapshot.take(source, "frozen");
    Claim.Builder target =
        golden.claim("own").storageClass("decant").block().size("96Mi").on(Cluster.nodeB());
    Claim own =
        Transfers.follow(Populators.cloning(target, golden, "VolumeSnapshot", "frozen").create());
    disk.assertIn(own);
    String copy = own.annotation(Annotations.NODE_COPY);
    assertThat(NodeCopyClaims.of(golden)).containsExactly(copy);

    var user =
        tenant.user(
            "tenant",
            may(Cdi.GROUP, "datavolumes", "create"),
            may("", "persistentvolumeclaims", "create"));
    for (String stolen :
        List.of(
            "snapshot: {namespace: %s, name: frozen}".formatted(golden.namespace()),
            "pvc: {namespace: %s, name: %s}".formatted(Cluster.NAMESPACE, copy))) {
      Await.asserted(
          () ->
              assertThatThrownBy(
                      () ->
                          Dv.createAs(
                              user.client(),
                              tenant,
                              "x",
                              "source: {" + stolen + "}, " + Dv.storage("decant", "64Mi")))
                  .hasMessageContaining("may not use"));
    }
    Map<String, String> marks =
        Meta.annotations(
            Cluster.admin()
                .persistentVolumeClaims()
                .inNamespace(Cluster.NAMESPACE)
                .withName(copy)
                .require());
    Claim forged =
        tenant
            .claim(copy)
            .storageClass("decant")
            .block()
            .on(Cluster.nodeB())
            .annotate(Annotations.COPY_OF, marks.get(Annotations.COPY_OF))
            .annotate(Annotations.NODE_COPY, copy)
            .createAs(user.client());
    assertThat(tenant.shell().mount(forged).run("cat /mnt/node-copy-* | tr -d '\\0' | wc -c"))
        .isEqualTo("0");
  }

  @Test
  void aWorkerInDecantsNamespaceGetsNoPriorityOfTheTenants() {
    Claim source = golden.claim("source").storageClass("decant-image").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    List<Pod> pods = new CopyOnWriteArrayList<>();
    Claim clone;
    try (var _ = Cluster.watch(Cluster.admin().pods().inNamespace(Cluster.NAMESPACE), pods::add)) {
      // The larger disk takes a pod to grow.
      String spec =
          "priorityClassName: system-cluster-critical, "
              + Dv.fromClaim(source)
              + Dv.storage("decant-image", "80Mi", "volumeMode: Filesystem");
      clone = Dv.create(golden, "clone", spec, ON_OTHER_NODE).awaitFilled();
    }
    String name = "prep-" + Meta.uid(clone.get());
    assertThat(pods)
        .filteredOn(pod -> Meta.name(pod).equals(name))
        .isNotEmpty()
        .allMatch(pod -> pod.getSpec().getPriorityClassName() == null);
    disk.assertIn(clone);
  }

  private static void noteSender(Pod pod, Set<String> senders) {
    if (Meta.name(pod).startsWith("clone-source-pod-")) {
      senders.add(Meta.uid(pod));
    }
  }
}
