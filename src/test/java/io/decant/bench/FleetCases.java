package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.NodeCopyClaims;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Many disks from one image, on pools with reflinks. The yardstick is the first on its node. */
final class FleetCases {
  private final Rig rig;
  private final Sandbox sandbox;
  private final String storageClass;
  private final Claim source;

  private FleetCases(Rig rig, Sandbox sandbox, String storageClass) {
    this.rig = rig;
    this.sandbox = sandbox;
    this.storageClass = storageClass;
    source = TransferCases.imported(disk("source"), rig.url("os.qcow2"));
  }

  /** Only directories make large fleets, since each image reserves its size on the real disk. */
  static List<Case> all() {
    return List.of(
        new Case(
            "fleet-directories",
            (rig, sandbox) ->
                new FleetCases(rig, sandbox, sandbox.localClass(Map.of("pool", "xfs"), _ -> {}))
                    .measure(true)),
        new Case(
            "fleet-images",
            (rig, sandbox) -> new FleetCases(rig, sandbox, "decant").measure(false)));
  }

  private List<Row> measure(boolean large) {
    var first =
        new Row.Yardstick("the first disk", clones("first", 1, false, _ -> Cluster.nodeB()));
    double[] more =
        IntStream.range(0, 3)
            .mapToDouble(
                round -> clones("more" + round, 1, !large && round == 0, _ -> Cluster.nodeB()))
            .sorted()
            .toArray();
    List<Row> rows = new ArrayList<>();
    rows.add(Row.noTarget("The first disk on the other node", first.seconds()));
    rows.add(Row.absolute("One more disk there, median of 3", more[1], 1, "s"));
    if (large) {
      deleteNodeCopy();
      rows.add(
          Row.relative(
              "Ten disks on the node that lacks it",
              clones("ten", 10, false, _ -> Cluster.nodeB()),
              first,
              1.5));
      deleteNodeCopy();
      double hundred =
          clones("many", 100, true, number -> number % 2 == 0 ? Cluster.nodeB() : Cluster.nodeA());
      rows.add(Row.relative("100 disks over both nodes", hundred, first, 3));
    }
    return rows;
  }

  /**
   * Checks that the image crossed once and, if asked, the bytes of the first, which takes longer
   * than all the clones.
   */
  private double clones(String name, int count, boolean checked, IntFunction<String> node) {
    List<Claim.Builder> requests =
        IntStream.range(0, count)
            .mapToObj(
                number ->
                    Populators.cloning(disk(name + "-" + number).on(node.apply(number)), source))
            .toList();
    List<Claim> clones = new ArrayList<>();
    double seconds =
        Rig.time(
            () -> {
              requests.forEach(request -> clones.add(request.create()));
              clones.forEach(Transfers::follow);
            });
    assertThat(NodeCopyClaims.of(sandbox)).hasSize(1);
    assertThat(clones)
        .allMatch(
            clone ->
                !clone.annotation(Annotations.NODE_COPY).isEmpty()
                    || clone.annotation(Annotations.CLONE_TYPE).equals("csi-clone"));
    if (checked) {
      rig.check("os.raw", clones.getFirst());
    }
    clones.forEach(clone -> clone.resource().delete());
    Await.until("the clones to go", () -> sandbox.volumes().size() == 1);
    return seconds;
  }

  private void deleteNodeCopy() {
    String copy = NodeCopyClaims.of(sandbox).getFirst();
    Cluster.admin().persistentVolumeClaims().inNamespace(Cluster.NAMESPACE).withName(copy).delete();
    NodeCopyClaims.awaitGone(copy);
  }

  private Claim.Builder disk(String name) {
    return TransferCases.large(sandbox, name, false).storageClass(storageClass);
  }
}
