package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** How quickly {@code decant.io/local} binds and clones, and what its agent costs. */
final class ProvisioningCases {
  private static final int CREATORS = 8;

  private ProvisioningCases() {}

  /** From the first claim's creation to the last one's binding, and each claim's own wait. */
  private record Binding(double total, List<Double> sortedWaits) {
    double median() {
      return sortedWaits.get(sortedWaits.size() / 2);
    }
  }

  static List<Case> all() {
    return List.of(
        new Case("bind-one", ProvisioningCases::bindOne),
        new Case(
            "bind-hundred",
            (_, sandbox) ->
                List.of(Row.absolute("100 claims bound", bind(sandbox, 100).total(), 15, "s"))),
        new Case(
            "bind-hundred-csi",
            (_, sandbox) ->
                List.of(
                    Row.absolute(
                        "100 claims of class decant bound",
                        bind(sandbox, 100, "decant").total(),
                        15,
                        "s"))),
        new Case("bind-five-hundred", ProvisioningCases::bindFiveHundred),
        new Case("bind-thousand", ProvisioningCases::bindThousand),
        new Case("csi-clone", ProvisioningCases::plannedClone),
        new Case("reflink-directory", (rig, sandbox) -> reflink(rig, sandbox, false)),
        new Case("reflink-block", (rig, sandbox) -> reflink(rig, sandbox, true)),
        new Case("agent-memory", (_, _) -> agentMemory()));
  }

  private static List<Row> bindOne(Rig rig, Sandbox sandbox) {
    List<Double> times =
        IntStream.range(0, 5).mapToObj(_ -> bind(sandbox, 1).total()).sorted().toList();
    return List.of(Row.absolute("One claim bound, worst of five", times.getLast(), 1, "s"));
  }

  private static List<Row> bindFiveHundred(Rig rig, Sandbox sandbox) {
    Binding binding = bind(sandbox, 500);
    return List.of(
        Row.noTarget("500 claims at once, median wait", binding.median()),
        Row.noTarget("500 claims at once, worst wait", binding.sortedWaits().getLast()));
  }

  private static List<Row> bindThousand(Rig rig, Sandbox sandbox) {
    var hundred = new Row.Yardstick("100 claims", bind(sandbox, 100).total());
    sandbox.empty();
    return List.of(Row.relative("1,000 claims bound", bind(sandbox, 1000).total(), hundred, 12));
  }

  private static Binding bind(Sandbox sandbox, int count) {
    return bind(sandbox, count, "decant-local");
  }

  private static Binding bind(Sandbox sandbox, int count, String className) {
    String prefix = "claim-" + UUID.randomUUID() + "-";
    List<String> nodes = List.of(Cluster.nodeA(), Cluster.nodeB());
    Map<String, Long> created = new ConcurrentHashMap<>();
    Map<String, Double> waits = new ConcurrentHashMap<>();
    var allBound = new CompletableFuture<Boolean>();
    Consumer<PersistentVolumeClaim> seen =
        claim -> {
          Long start = created.get(Meta.name(claim));
          if (start != null && Claims.bound(claim)) {
            waits.putIfAbsent(Meta.name(claim), (System.nanoTime() - start) / 1e9);
            if (waits.size() == count) {
              allBound.complete(true);
            }
          }
        };
    try (var _ = sandbox.watch(PersistentVolumeClaim.class, seen);
        var creators = Executors.newFixedThreadPool(CREATORS)) {
      double total =
          Rig.time(
              () -> {
                for (int number = 0; number < count; number++) {
                  String name = prefix + number;
                  Claim.Builder claim =
                      sandbox
                          .claim(name)
                          .storageClass(className)
                          .size("1Mi")
                          .on(nodes.get(number % 2));
                  creators.execute(
                      () -> {
                        created.put(name, System.nanoTime());
                        claim.create();
                      });
                }
                allBound.orTimeout(10, TimeUnit.MINUTES).join();
              });
      assertThat(sandbox.pods()).as("pods made for volumes").isEmpty();
      return new Binding(total, waits.values().stream().sorted().toList());
    }
  }

  /** The whole way: a DataVolume, the planner, the provisioner's clone and the rebind. */
  private static List<Row> plannedClone(Rig rig, Sandbox sandbox) {
    Claim source = TransferCases.imported(sandbox.claim("source"), rig.url("small.raw"));
    String spec = Dv.fromClaim(source) + Dv.storage("decant-local", "", "volumeMode: Filesystem");
    List<Claim> clones =
        IntStream.range(0, 5)
            .mapToObj(number -> new Claim(sandbox, "clone-" + number, false))
            .toList();
    List<Double> times =
        clones.stream()
            .map(
                clone ->
                    Rig.time(
                        () ->
                            Dv.create(sandbox, clone.name(), spec, Dv.NOW)
                                .resource()
                                .waitUntilCondition(
                                    now -> DataVolume.SUCCEEDED.equals(now.status().phase()),
                                    5,
                                    TimeUnit.MINUTES)))
            .sorted()
            .toList();
    assertThat(clones)
        .extracting(clone -> clone.annotation(Annotations.CLONE_TYPE))
        .containsOnly("csi-clone");
    rig.check("small.raw", clones.toArray(Claim[]::new));
    return List.of(Row.absolute("csi-clone of 16 MiB, median of five", times.get(2), 0.9, "s"));
  }

  private static List<Row> reflink(Rig rig, Sandbox sandbox, boolean block) {
    String xfs = sandbox.localClass(Map.of("pool", "xfs"), _ -> {});
    Claim source =
        TransferCases.imported(
            TransferCases.large(sandbox, "source", block).storageClass(xfs), rig.url("os.qcow2"));
    Claim.Builder request =
        TransferCases.large(sandbox, "clone", block)
            .storageClass(xfs)
            .on(Cluster.nodeA())
            .cloneOf(source);
    double seconds =
        Rig.time(
            () ->
                request.create().resource().waitUntilCondition(Claims::bound, 5, TimeUnit.MINUTES));
    rig.check("os.raw", new Claim(sandbox, "clone", block));
    return List.of(
        Row.absolute("Clone of 8 GiB on XFS, " + (block ? "Block" : "directory"), seconds, 2, "s"));
  }

  private static List<Row> agentMemory() {
    // The agent is the container's first process.
    String kibibytes =
        new NodeAgent(Cluster.nodeA()).run("awk '/^VmRSS/ { print $2 }' /proc/1/status");
    return List.of(
        Row.absolute(
            "Resident memory of the idle agent", Long.parseLong(kibibytes) / 1024.0, 128, "MiB"));
  }
}
