package io.decant.bench;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.decant.kube.Pods;
import io.decant.worker.support.RealRegistry;
import io.decant.worker.support.WorkerFixture;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** An import beside the worker's own pace, and beside itself over other ways to its file. */
final class PaceCases {
  private static final String COMPRESSED = "os.zlib.qcow2";

  private PaceCases() {}

  static List<Case> all() {
    return List.of(
        new Case("pace-zlib-qcow2", (rig, sandbox) -> besideShell(rig, sandbox, COMPRESSED)),
        new Case("pace-qcow2", (rig, sandbox) -> besideShell(rig, sandbox, "os.qcow2")),
        new Case("pace-steps", PaceCases::steps),
        new Case("pace-delay", PaceCases::overDelayedLink),
        new Case("pace-registry", PaceCases::fromRegistry));
  }

  private static List<Row> besideShell(Rig rig, Sandbox sandbox, String file) {
    String url = rig.url(file);
    try (var shell =
        sandbox
            .shell()
            .mount(TransferCases.large(sandbox, "shell", false).on(Cluster.nodeA()).create())
            .start()) {
      Rounds.Side byHand =
          _ -> {
            double seconds = Rig.time(() -> shell.run("decant-worker $1 /mnt/shell/disk.img", url));
            shell.run("rm /mnt/shell/disk.img");
            return seconds;
          };
      List<Rounds> sides = Rounds.of(byHand, importing(rig, sandbox, url));
      return List.of(
          Row.beyond(
              "Import " + file, sides.getLast(), "the worker in a shell", sides.getFirst(), 1.5));
    }
  }

  private static List<Row> overDelayedLink(Rig rig, Sandbox sandbox) {
    try (var link = new DelayedLink(URI.create(rig.url(COMPRESSED)))) {
      return Stream.of(COMPRESSED, "os.qcow2")
          .map(
              file ->
                  Rounds.race(
                      "Import " + file + " with 50 ms of delay",
                      importing(rig, sandbox, link.url(file)),
                      "without",
                      unchecked(importing(rig, sandbox, rig.url(file))),
                      1.3))
          .toList();
    }
  }

  private static List<Row> fromRegistry(Rig rig, Sandbox sandbox) {
    Path folder = Path.of(Host.run(Path.of("."), "mktemp -d -p /var/tmp decant-registry.XXXXXX"));
    try (var registry = new RealRegistry(new WorkerFixture(folder), Cluster.hostAddress(), "")) {
      registry.push(rig.file(COMPRESSED).toString(), "http", "");
      Claim.Builder request =
          request(sandbox, "docker://" + registry.host() + "/os:1")
              .annotate(Annotations.IMPORT + "source", "registry")
              .annotate(Annotations.IMPORT + "insecureSkipVerify", "true");
      return List.of(
          Rounds.race(
              "Import " + COMPRESSED + " from a registry",
              last -> TransferCases.round(rig, sandbox, request, last),
              "by HTTP",
              unchecked(importing(rig, sandbox, rig.url(COMPRESSED))),
              1.3));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Host.run(Path.of("."), "rm -rf \"$1\"", folder.toString());
    }
  }

  /** Each step's median, over three DataVolumes. */
  private static List<Row> steps(Rig rig, Sandbox sandbox) {
    String url = rig.url(COMPRESSED);
    Map<String, List<Double>> seconds = new LinkedHashMap<>();
    for (int round = 0; round < 3; round++) {
      Instant before = null;
      for (var mark : marks(sandbox, "disk" + round, url).entrySet()) {
        if (before != null) {
          seconds
              .computeIfAbsent(mark.getKey(), _ -> new ArrayList<>())
              .add(Duration.between(before, mark.getValue()).toNanos() / 1e9);
        }
        before = mark.getValue();
      }
    }
    rig.check("os.raw", new Claim(sandbox, "disk2", false));
    Cluster.admin().resources(DataVolume.class).inNamespace(sandbox.namespace()).delete();
    return seconds.entrySet().stream()
        .map(step -> Row.noTarget(step.getKey(), new Rounds(step.getValue()).median()))
        .toList();
  }

  /** When each step ended: by the arrival of its event, or by the times in the worker's log. */
  private static Map<String, Instant> marks(Sandbox sandbox, String name, String url) {
    Map<String, Instant> seen = new ConcurrentHashMap<>();
    BiConsumer<String, Boolean> note =
        (what, holds) -> {
          if (holds) {
            seen.putIfAbsent(what, Instant.now());
          }
        };
    Host.run(Path.of("."), "sync");
    var worker = new AtomicReference<Pod>();
    try (var _ =
            sandbox.watch(
                PersistentVolumeClaim.class,
                claim -> {
                  note.accept(
                      "temporary",
                      Meta.is(
                          claim,
                          Annotations.OWNER,
                          "PersistentVolumeClaim " + sandbox.namespace() + "/" + name));
                  note.accept("bound", Meta.name(claim).equals(name) && Claims.bound(claim));
                });
        var _ =
            sandbox.watch(
                Pod.class,
                pod -> {
                  if (Meta.is(
                      pod,
                      Annotations.OWNER,
                      "PersistentVolumeClaim " + sandbox.namespace() + "/" + name)) {
                    worker.set(pod);
                    note.accept("pod", true);
                    note.accept("scheduled", Pods.scheduled(pod));
                    note.accept("ended", Pods.ended(pod));
                  }
                });
        var _ =
            sandbox.watch(
                DataVolume.class,
                volume ->
                    note.accept(
                        "succeeded", Meta.name(volume).equals(name) && volume.succeeded()))) {
      note.accept("asked", true);
      Dv.create(
          sandbox,
          name,
          Dv.fromUrl(url) + Dv.storage("decant-local", "8Gi"),
          Annotations.SELECTED_NODE + ": " + Cluster.nodeA(),
          Annotations.RETAIN_POD + ": 'true'");
      Await.until("the import", () -> seen.containsKey("succeeded") && seen.containsKey("bound"));
    }
    List<Instant> logged =
        Cluster.admin()
            .pods()
            .resource(worker.get())
            .usingTimestamps()
            .getLog()
            .lines()
            .map(line -> Instant.parse(line.split(" ", 2)[0]))
            .toList();
    Map<String, Instant> marks = new LinkedHashMap<>();
    marks.put("", seen.get("asked"));
    marks.put("Admission; the claim and its temporary", seen.get("temporary"));
    marks.put("The volume is made and bound; the pod", seen.get("pod"));
    marks.put("The scheduler", seen.get("scheduled"));
    marks.put("The kubelet starts the pod; the JVM", logged.getFirst());
    marks.put("The worker", logged.getLast());
    marks.put("The kubelet reports its end", seen.get("ended"));
    marks.put("The volume is handed over", seen.get("bound"));
    marks.put("Succeeded is written", seen.get("succeeded"));
    return marks;
  }

  private static Rounds.Side importing(Rig rig, Sandbox sandbox, String url) {
    return last -> TransferCases.round(rig, sandbox, request(sandbox, url), last);
  }

  private static Rounds.Side unchecked(Rounds.Side side) {
    return _ -> side.seconds(false);
  }

  private static Claim.Builder request(Sandbox sandbox, String url) {
    return Transfers.importing(
        TransferCases.large(sandbox, "disk", false).on(Cluster.nodeA()), url);
  }
}
