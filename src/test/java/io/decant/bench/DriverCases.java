package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Claims;
import io.decant.api.VolumeSnapshot;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** How quick the CSI driver's snapshots are, and what its volumes cost a workload. */
final class DriverCases {
  private static final int ROUNDS = 3;
  private static final String FILL = "--rw=write --bs=1M --iodepth=8 --size=2G --end_fsync=1";
  private static final String TIMED = " --size=2G --time_based --runtime=3";
  private static final List<String> JOBS =
      List.of(
          "--rw=read --bs=1M --iodepth=8",
          "--rw=write --bs=1M --iodepth=8",
          "--rw=randread --bs=4k --iodepth=16",
          "--rw=randwrite --bs=4k --iodepth=16");

  private DriverCases() {}

  static List<Case> all() {
    return List.of(
        new Case("snapshot-block", (_, sandbox) -> snapshots(sandbox, true)),
        new Case("snapshot-filesystem", (_, sandbox) -> snapshots(sandbox, false)),
        new Case("fio", (_, sandbox) -> workload(sandbox)));
  }

  /**
   * Of an 8 GiB volume that holds 2 GiB, while a pod writes 4 KiB to it a hundred times a second.
   */
  private static List<Row> snapshots(Sandbox sandbox, boolean block) {
    Claim source = large(sandbox, "source", block).create();
    String file = block ? "/mnt/source" : "/mnt/source/file";
    double[] ready = new double[ROUNDS];
    double[] restored = new double[ROUNDS];
    double[] pause = new double[ROUNDS];
    try (var pod = sandbox.shell().mount(source).start()) {
      var fio = new Fio(pod);
      fio.run(file, FILL);
      String untouched = "dd if=$1 bs=1M skip=1024 count=1024 status=none | cksum";
      String expected = pod.run(untouched, file);
      for (int round = 0; round < ROUNDS; round++) {
        String name = "round-" + round;
        var writer =
            CompletableFuture.supplyAsync(
                () ->
                    fio.run(
                        file,
                        "--rw=randwrite --bs=4k --rate_iops=100 --size=1G --time_based --runtime=8"));
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(3));
        ready[round] =
            Rig.time(
                () ->
                    Snapshot.request(source, name)
                        .resource()
                        .waitUntilCondition(VolumeSnapshot::ready, 5, TimeUnit.MINUTES));
        assertThat(writer).as("the writer").isNotDone();
        pause[round] = writer.join().longestMillis();
        Claim.Builder request = large(sandbox, name, block).restoring(new Snapshot(sandbox, name));
        restored[round] =
            Rig.time(
                () ->
                    request
                        .create()
                        .resource()
                        .waitUntilCondition(Claims::bound, 5, TimeUnit.MINUTES));
        var copy = new Claim(sandbox, name, block);
        assertThat(
                sandbox
                    .shell()
                    .mount(copy)
                    .run("set " + file.replace("source", name) + "; " + untouched))
            .isEqualTo(expected);
        copy.delete();
      }
    }
    return List.of(
        Row.absolute("Snapshot of 8 GiB in use, median", median(ready), 1, "s"),
        Row.absolute("Its restore, median", median(restored), 1, "s"),
        Row.absolute(
            "Its writer's longest pause", Arrays.stream(pause).max().orElseThrow(), 200, "ms"));
  }

  /** The yardstick is a directory volume, which is the pool's own filesystem. */
  private static List<Row> workload(Sandbox sandbox) {
    List<String> classes = List.of("decant-local", "decant-direct", "decant");
    Claim[] claims =
        classes.stream()
            .map(name -> sandbox.claim(name).storageClass(name).size("3Gi").create())
            .toArray(Claim[]::new);
    List<Row> rows = new ArrayList<>();
    try (var pod = sandbox.shell().mount(claims).start()) {
      var fio = new Fio(pod);
      classes.forEach(name -> fio.run("/mnt/" + name + "/file", FILL));
      for (String job : JOBS) {
        double[][] iops = new double[classes.size()][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
          for (int at = 0; at < classes.size(); at++) {
            iops[at][round] = fio.run("/mnt/" + classes.get(at) + "/file", job + TIMED).iops();
          }
        }
        for (int at = 1; at < classes.size(); at++) {
          String what = classes.get(at) + ", " + job.replaceAll("--\\w+=", "");
          rows.add(Row.share(what, median(iops[at]), median(iops[0]), 90));
        }
      }
    }
    return rows;
  }

  private static Claim.Builder large(Sandbox sandbox, String name, boolean block) {
    Claim.Builder claim =
        sandbox.claim(name).storageClass("decant").size("8Gi").on(Cluster.nodeA());
    return block ? claim.block() : claim;
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
