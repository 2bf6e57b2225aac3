package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.NodeDrain;
import io.decant.api.ObjectTransfer;
import io.decant.api.VolumeMove;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.e2e.storage.SnapshotController;
import io.decant.kube.ApiErrors;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.cache.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What stands in for a storage system and a kubelet around a control plane. A volume's content is a
 * word. Objects labelled {@link #CROWD} are not looked at.
 */
public final class Simulation implements AutoCloseable {
  public static final String CROWD = "lab.decant.io/crowd";

  /** Marks the second whole state of a source. */
  static final String REWRITTEN = ", rewritten";

  final KubernetesClient admin;
  final Store<PersistentVolumeClaim> claims;
  final Store<PersistentVolume> volumes;
  final Store<Pod> pods;
  final Store<Secret> secrets;
  final Store<VolumeSnapshot> snapshots;
  final Store<VolumeSnapshotContent> snapshotContents;
  final Store<DataVolume> dataVolumes;
  final Store<DataSource> dataSources;
  final Store<DataImportCron> crons;
  final Store<VolumeMove> moves;
  final Store<NodeDrain> drains;
  final Store<ObjectTransfer> objectTransfers;

  /**
   * The agents' folders. A local volume's word is a real file, which they clone and fingerprint.
   */
  final List<Path> agentFolders = new CopyOnWriteArrayList<>();

  /** Which running workers may take their next step. */
  volatile Predicate<Pod> mayWork = _ -> true;

  /** By the name of a volume or snapshot content. */
  final Map<String, String> data = new ConcurrentHashMap<>();

  /** By scenario: the fault that its worker meets next. */
  final Map<String, Fault> armed = new ConcurrentHashMap<>();

  private final Set<String> done = ConcurrentHashMap.newKeySet();
  private final Thread snapshotController;
  private volatile boolean closed;

  public Simulation(KubernetesClient admin) {
    this.admin = admin;
    claims =
        admin.persistentVolumeClaims().inAnyNamespace().withoutLabel(CROWD).inform().getStore();
    volumes = admin.persistentVolumes().withoutLabel(CROWD).inform().getStore();
    pods = admin.pods().inAnyNamespace().withoutLabel(CROWD).inform().getStore();
    secrets = admin.secrets().inAnyNamespace().inform().getStore();
    snapshots = admin.resources(VolumeSnapshot.class).inAnyNamespace().inform().getStore();
    snapshotContents = admin.resources(VolumeSnapshotContent.class).inform().getStore();
    dataVolumes =
        admin.resources(DataVolume.class).inAnyNamespace().withoutLabel(CROWD).inform().getStore();
    dataSources = admin.resources(DataSource.class).inAnyNamespace().inform().getStore();
    crons = admin.resources(DataImportCron.class).inAnyNamespace().inform().getStore();
    moves = admin.resources(VolumeMove.class).inAnyNamespace().inform().getStore();
    drains = admin.resources(NodeDrain.class).inform().getStore();
    objectTransfers = admin.resources(ObjectTransfer.class).inform().getStore();
    Thread.ofPlatform().daemon().start(this::run);
    snapshotController = Thread.ofPlatform().daemon().start(new SnapshotController(admin));
  }

  public PersistentVolumeClaim claim(String namespace, String name) {
    return claims.getByKey(namespace + "/" + name);
  }

  public List<PersistentVolumeClaim> claims() {
    return claims.list();
  }

  /** Empty for a claim that has no simulated volume. */
  public String content(PersistentVolumeClaim claim) {
    try {
      Optional<Path> file = Claims.volumeName(claim).flatMap(this::localFile);
      return file.isPresent()
          ? Files.readString(file.get())
          : Claims.volumeName(claim).map(data::get).orElse("");
    } catch (IOException neverWritten) {
      return "";
    }
  }

  void write(String volume, String content) {
    try {
      Optional<Path> file = localFile(volume);
      if (file.isPresent()) {
        Files.writeString(file.get(), content);
      } else {
        data.put(volume, content);
      }
    } catch (IOException fault) {
      throw new UncheckedIOException(fault);
    }
  }

  private Optional<Path> localFile(String volume) {
    return agentFolders.stream()
        .map(folder -> folder.resolve("default/volumes/" + volume + "/data"))
        .filter(Files::isDirectory)
        .map(folder -> folder.resolve("content"))
        .findAny();
  }

  boolean isArmed(Pod pod, Fault fault) {
    return scenarioOf(pod).map(armed::get).equals(Optional.of(fault));
  }

  /** Whether the fault happens now, which it does once. */
  boolean spend(Pod pod, Fault fault) {
    return scenarioOf(pod).filter(name -> armed.remove(name, fault)).isPresent();
  }

  private static Optional<String> scenarioOf(Pod pod) {
    return Scenario.namedIn(
        Meta.namespace(pod) + " " + Meta.annotation(pod, Annotations.OWNER).orElse(""));
  }

  /** The workload makes its last write and ends, once a move has copied ahead. */
  private void stopWorkload(VolumeMove move) {
    Pod workload = pods.getByKey(Meta.namespace(move) + "/" + MoveScenario.WORKLOAD);
    if (workload != null && "WaitingForPod".equals(move.status().phase())) {
      once(
          "stop",
          workload,
          () -> {
            String volume = claim(Meta.namespace(move), "target").getSpec().getVolumeName();
            data.replace(volume, MoveScenario.UNFINISHED, "gold");
            admin.resource(workload).withGracePeriod(0).delete();
          });
    }
  }

  /** The claim that a scenario clones, in either of its namespaces. */
  PersistentVolumeClaim source(String scenario) {
    return Objects.requireNonNullElseGet(
        claim(scenario + "-golden", "golden"), () -> claim(scenario, "golden"));
  }

  void writeSource(String scenario) {
    write(source(scenario).getSpec().getVolumeName(), "gold" + REWRITTEN);
  }

  /** Takes a step that succeeds once, although the caches show its object unchanged for a while. */
  void once(String step, HasMetadata object, Runnable action) {
    if (!done.contains(step + Meta.uid(object))) {
      action.run();
      done.add(step + Meta.uid(object));
    }
  }

  /** A merge patch that fails on another object of the same name. */
  void patch(HasMetadata object, String subresource, String members) {
    admin
        .resource(object)
        .subresource(subresource)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"uid\": \"%s\"}, %s}".formatted(Meta.uid(object), members));
  }

  private void run() {
    var driver = new Driver(this);
    var kubelet = new Kubelet(this);
    while (!closed) {
      visit(claims, driver::serve);
      visit(volumes, driver::reclaim);
      visit(snapshotContents, driver::take);
      visit(pods, kubelet::advance);
      visit(moves, this::stopWorkload);
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private <T> void visit(Store<T> store, Consumer<T> step) {
    for (T object : store.list()) {
      try {
        step.accept(object);
      } catch (RuntimeException fault) {
        // The next round tries again.
        if (!closed && !ApiErrors.isStale(fault)) {
          System.err.println("The simulation met " + fault);
        }
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    snapshotController.interrupt();
  }
}
