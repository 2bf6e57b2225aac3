package io.decant.e2e.provision;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.NodeCopyClaims;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import io.decant.e2e.support.Transfers;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** These share the 1 GiB pool {@code small} of each node, so they take turns and leave it empty. */
@OnCluster
@Execution(ExecutionMode.SAME_THREAD)
class CapacityClusterTest {
  private static final Map<String, String> SMALL = Map.of("pool", "small");

  private static final String FILL =
      "cd /mnt/greedy; n=0; for size in 64M 1M 4k; do while fallocate -l $size $((n += 1)); do :; done; done; stat -f -c %a .";

  private final Sandbox sandbox;

  CapacityClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
  }

  @AfterEach
  void emptyThePools() {
    sandbox.empty();
  }

  @Test
  void aSnapshotWithoutReflinksWaitsForTheWriterAndASecondForRoom() {
    var disk = new Disk(18);
    String plain = sandbox.csiClass(SMALL, _ -> {});
    Claim source = sandbox.claim("source").storageClass(plain).size("400Mi").block().create();
    disk.writeTo(source);
    Snapshot first;
    try (var writer = sandbox.shell().mount(source).start()) {
      first = Snapshot.request(source, "first");
      assertThat(first.awaitFault()).contains("no reflinks", writer.name());
    }
    assertThat(first.awaitReady().resource().require().fault()).isEmpty();

    Snapshot second = Snapshot.request(source, "second");
    assertThat(second.awaitFault()).contains("800 MiB are promised");
    first.delete();

    disk.assertIn(
        sandbox
            .claim("elsewhere")
            .storageClass("decant")
            .size("400Mi")
            .block()
            .restoring(second.awaitReady())
            .create());
    second.delete();
  }

  @Test
  void aNodeCopyMakesRoomAndIsNotMadeWithoutIt() throws IOException {
    var disk = new Disk(182);
    String plain = sandbox.csiClass(SMALL, _ -> {});
    Function<String, Claim.Builder> claim =
        name -> sandbox.claim(name).storageClass(plain).size("300Mi").block();
    Claim source = claim.apply("source").on(Cluster.nodeA()).create();
    disk.writeTo(source);
    Claim first =
        Transfers.follow(
            Populators.cloning(claim.apply("first").on(Cluster.nodeB()), source).create());
    try (var http = new ControllerHttp()) {
      Await.until(
          "the copy in the metrics",
          () -> http.metric("decant_pool_node_copy_bytes", Cluster.nodeB(), "small") == 300 << 20);
    }

    Claim larger = claim.apply("larger").size("500Mi").create();
    sandbox.shell().on(Cluster.nodeB()).mount(larger).run("true");
    NodeCopyClaims.awaitGone(first.annotation(Annotations.NODE_COPY));
    first.delete();

    Claim second =
        Transfers.follow(
            Populators.cloning(claim.apply("second").on(Cluster.nodeB()), source).create());
    assertThat(second.annotation(Annotations.NODE_COPY)).isEmpty();
    disk.assertIn(second);
  }

  @Test
  void aPoolIsNotPromisedTwice() {
    String storageClass = sandbox.localClass(SMALL, Volumes::immediate);
    List<Claim> claims =
        Stream.of("a", "b", "c")
            .map(name -> sandbox.claim(name).storageClass(storageClass).size("600Mi").create())
            .toList();

    Map<Boolean, List<Claim>> bound =
        Await.until(
            "two bound claims",
            () ->
                claims.stream()
                    .collect(Collectors.partitioningBy(claim -> Claims.bound(claim.get()))),
            groups -> groups.get(true).size() == 2);
    Claim waiting = bound.get(false).getFirst();
    Claim first = bound.get(true).getFirst();
    Claim second = bound.get(true).getLast();

    assertThat(Volumes.node(first.awaitBound())).isNotEqualTo(Volumes.node(second.awaitBound()));
    assertThat(waiting.awaitEvent("InsufficientCapacity").getMessage())
        .matches(
            "Node .*: 600 MiB are needed, but pool small has 9\\d\\d MiB, of which 600 MiB are promised. Free space .*");
    Volumes.resize(second, "1200Mi");
    assertThat(second.awaitEvent("VolumeResizeFailed").getMessage()).contains("600 MiB are needed");
    assertThat(waiting.phase()).isEqualTo("Pending");
    Await.asserted(
        () ->
            assertThat(
                    NodeAgent.of(second.awaitBound())
                        .pod()
                        .getMetadata()
                        .getAnnotations()
                        .get("decant.io/pools"))
                .containsPattern("\"name\":\"small\"[^}]*\"promised\":" + (600 << 20)));

    String freed = Volumes.node(first.awaitBound());
    first.delete();
    assertThat(Volumes.node(waiting.awaitBound())).isEqualTo(freed);
  }

  @Test
  void aPodWhoseClaimDoesNotFitRunsOnAnotherNode() {
    String storageClass = sandbox.localClass(SMALL, _ -> {});
    Claim claim = sandbox.claim("data").storageClass(storageClass).size("600Mi").create();
    sandbox
        .claim("filler")
        .storageClass(storageClass)
        .size("600Mi")
        .on(Cluster.nodeA())
        .create()
        .awaitBound();
    // Both nodes are full at first, so whichever the scheduler chooses is a bad choice.
    Claim blocker =
        sandbox
            .claim("blocker")
            .storageClass(storageClass)
            .size("600Mi")
            .on(Cluster.nodeB())
            .create();
    blocker.awaitBound();
    Pod pod = sandbox.shell().mount(claim).submit("echo ran >/mnt/data/file");
    claim.awaitEvent("InsufficientCapacity");
    boolean choseA = claim.annotation(Annotations.SELECTED_NODE).equals(Cluster.nodeA());

    (choseA ? blocker : new Claim(sandbox, "filler", false)).delete();

    claim.awaitEvent("Rescheduled");
    assertThat(Volumes.node(claim.awaitBound()))
        .isEqualTo(choseA ? Cluster.nodeB() : Cluster.nodeA());
    Await.until(
        "the pod to run",
        () -> Pods.phase(Cluster.admin().resource(pod).require()).equals(Pods.SUCCEEDED));
  }

  @Test
  void anImportOutwaitsANeighbourWhoFillsThePool(FileServer server) {
    String storageClass = sandbox.localClass(SMALL, _ -> {});
    Claim greedy = sandbox.claim("greedy").storageClass(storageClass).on(Cluster.nodeA()).create();
    Claim target = sandbox.claim("target").storageClass(storageClass).on(Cluster.nodeA()).create();
    target.awaitBound();
    sandbox.shell().mount(greedy).run(FILL);
    var disk = new Disk(42);

    target.annotate(Annotations.IMPORT + "endpoint", server.serve("disk", disk.bytes()));
    target.await(
        "a fault",
        now ->
            Meta.is(now, Annotations.STATE, "Error") || Meta.is(now, Annotations.STATE, "Failed"));

    assertThat(target.annotation(Annotations.MESSAGE))
        .contains("Pool small on node " + Cluster.nodeA() + " is full");
    greedy.delete();
    disk.assertIn(Transfers.follow(target));
  }

  @Test
  void aVolumeIsDeletedFromAFullPool() {
    String storageClass = sandbox.localClass(SMALL, _ -> {});
    Claim greedy = sandbox.claim("greedy").storageClass(storageClass).on(Cluster.nodeA()).create();
    assertThat(sandbox.shell().mount(greedy).run(FILL)).endsWith("\n0");
    Claim next = sandbox.claim("next").storageClass(storageClass).on(Cluster.nodeA()).create();
    assertThat(next.awaitEvent("InsufficientCapacity").getMessage()).contains("0 MiB are free");

    PersistentVolume volume = greedy.awaitBound();
    greedy.delete();

    Volumes.awaitDeleted(volume);
    next.awaitBound();
  }
}
