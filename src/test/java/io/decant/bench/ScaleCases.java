package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Cluster;
import io.decant.lab.BackgroundObjects;
import io.decant.lab.ControlPlane;
import io.decant.lab.ShippedController;
import io.decant.lab.Simulation;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/**
 * The shipped controller beside a crowd, on a control plane of its own whose storage is simulated.
 */
public final class ScaleCases {
  private static final String NAMESPACE = "default";
  private static final int REQUESTS = 200;
  private static final Duration IDLE = Duration.ofSeconds(30);

  /** What a batch of clones took. */
  private record Cost(double seconds, double cpuSeconds, double requests) {}

  private final KubernetesClient admin;
  private final Simulation simulation;
  private final ShippedController controller;

  private ScaleCases(KubernetesClient admin, Simulation simulation, ShippedController controller) {
    this.admin = admin;
    this.simulation = simulation;
    this.controller = controller;
  }

  /** {@code ./dev bench scale}, which needs no cluster. */
  public static void main(String[] arguments) {
    List<Row> rows = measure();
    System.out.println(Row.HEADER);
    rows.forEach(row -> System.out.println(row.format("scale")));
    System.exit(0);
  }

  static List<Case> all() {
    return List.of(new Case("scale", (_, _) -> measure()));
  }

  private static List<Row> measure() {
    try (var plane = new ControlPlane(BackgroundObjects::seed, Duration.ofSeconds(15));
        var simulation = new Simulation(plane.admin());
        var controller = new ShippedController(plane)) {
      return new ScaleCases(plane.admin(), simulation, controller).rows();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    rows.add(
        Row.absolute(
            "ready beside 10,000 claims, 5,000 pods", controller.secondsToReady(), 60, "s"));
    rows.add(Row.noTarget("the controller's CPU time until then", controller.cpuSeconds()));
    assertThat(controller.metric("decant_transfers", _ -> true))
        .isEqualTo(BackgroundObjects.CLAIMS / 5.0);
    rows.add(Row.absolute("API writes in 30 idle seconds", idleWrites(), 0, ""));
    rows.add(Row.absolute("peak resident memory, idle", controller.peakResidentMib(), 512, "MiB"));
    List<Double> reactions = reactions();
    rows.add(Row.absolute("reaction to a request, median", reactions.get(REQUESTS / 2), 200, "ms"));
    rows.add(
        Row.absolute(
            "reaction to a request, 99th percentile",
            reactions.get(REQUESTS * 99 / 100 - 1),
            200,
            "ms"));

    create("golden", "csi-clone", "lab.decant.io/content", "gold");
    clones("warm", 20);
    Cost hundred = clones("hundred", 100);
    Cost thousand = clones("thousand", 1000);
    rows.add(
        Row.relative(
            "1,000 simulated CSI clones",
            thousand.seconds(),
            new Row.Yardstick("100 of them", hundred.seconds()),
            12));
    rows.add(
        Row.relative(
            "the controller's CPU time for them",
            thousand.cpuSeconds(),
            new Row.Yardstick("100 of them", hundred.cpuSeconds()),
            12));
    rows.add(
        Row.absolute(
            "API requests a clone (100: %.1f)".formatted(hundred.requests() / 100),
            thousand.requests() / 1000,
            Math.round(hundred.requests() * 0.12) / 10.0,
            ""));
    rows.add(
        Row.absolute(
            "peak resident memory, after all this", controller.peakResidentMib(), 512, "MiB"));
    return rows;
  }

  private double idleWrites() {
    Await.until(
        "the first passes",
        () ->
            controller.metric("decant_leader", _ -> true) == 1
                && controller.metric("decant_queue_depth", _ -> true) == 0);
    LockSupport.parkNanos(Duration.ofSeconds(2).toNanos());
    Predicate<String> writes = series -> !series.contains("\"GET\"");
    double before = requests(writes);
    LockSupport.parkNanos(IDLE.toNanos());
    return requests(writes) - before;
  }

  /** Sorted milliseconds from sending a request to seeing the controller's first word on it. */
  private List<Double> reactions() {
    Map<String, CompletableFuture<Long>> answered = new ConcurrentHashMap<>();
    Function<String, CompletableFuture<Long>> answer =
        name -> answered.computeIfAbsent(name, _ -> new CompletableFuture<>());
    List<Double> millis = new ArrayList<>();
    try (var _ =
        Cluster.watch(
            admin.persistentVolumeClaims().inNamespace(NAMESPACE),
            claim -> {
              if (Meta.has(claim, Annotations.STATE)) {
                answer.apply(Meta.name(claim)).complete(System.nanoTime());
              }
            })) {
      for (int n = 0; n < REQUESTS; n++) {
        long sent = System.nanoTime();
        create("request-" + n, "copy", Annotations.CLONE_REQUEST, NAMESPACE + "/absent");
        millis.add(
            (answer.apply("request-" + n).orTimeout(1, TimeUnit.MINUTES).join() - sent) / 1e6);
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
    return millis.stream().sorted().toList();
  }

  /** DataVolumes of one source, until each holds its content and no temporary is left. */
  private Cost clones(String batch, int count) {
    var before = new Cost(System.nanoTime() / 1e9, controller.cpuSeconds(), requests(_ -> true));
    try (var creators = Executors.newFixedThreadPool(16)) {
      IntStream.range(0, count)
          .mapToObj(
              n ->
                  """
          {"apiVersion": "cdi.kubevirt.io/v1beta1", "kind": "DataVolume", "metadata": {"name": "%s-%d"}, "spec": {
            "source": {"pvc": {"namespace": "%s", "name": "golden"}},
            "pvc": {"storageClassName": "csi-clone", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}}}
          """
                      .formatted(batch, n, NAMESPACE))
          .map(
              json ->
                  CompletableFuture.runAsync(
                      () ->
                          admin
                              .resource(
                                  Serialization.SERIALIZATION.unmarshal(json, DataVolume.class))
                              .inNamespace(NAMESPACE)
                              .create(),
                      creators))
          .toList()
          .forEach(CompletableFuture::join);
    }
    Awaitility.await(batch)
        .atMost(Duration.ofMinutes(20))
        .pollInterval(Duration.ofMillis(200))
        .until(
            () ->
                simulation.claims().stream()
                            .filter(
                                claim ->
                                    Meta.name(claim).startsWith(batch + "-") && isFinished(claim))
                            .count()
                        == count
                    && simulation.claims().stream()
                        .noneMatch(claim -> Meta.has(claim, Annotations.SEAL)));
    return new Cost(
        System.nanoTime() / 1e9 - before.seconds(),
        controller.cpuSeconds() - before.cpuSeconds(),
        requests(_ -> true) - before.requests());
  }

  private boolean isFinished(PersistentVolumeClaim claim) {
    return Meta.is(claim, Annotations.STATE, "Succeeded")
        && claim.getFinalizers().size() == 1
        && simulation.content(claim).equals("gold");
  }

  /** The Lease aside. */
  private double requests(Predicate<String> series) {
    return controller.metric(
        "decant_api_requests_total", series.and(line -> !line.contains("leases")));
  }

  private void create(String name, String className, String annotation, String value) {
    admin
        .resource(
            new PersistentVolumeClaimBuilder()
                .withNewMetadata()
                .withNamespace(NAMESPACE)
                .withName(name)
                .addToAnnotations(annotation, value)
                .endMetadata()
                .withNewSpec()
                .withStorageClassName(className)
                .withAccessModes("ReadWriteOnce")
                .withNewResources()
                .addToRequests("storage", new Quantity("1Mi"))
                .endResources()
                .endSpec()
                .build())
        .create();
  }
}
