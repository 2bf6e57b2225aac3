package io.decant.e2e.storage;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.StorageClassBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * A storage class of a test-only backend that really provisions, clones, snapshots and expands
 * node-local volumes, as a CSI driver and its sidecars would. With {@code DECANT_CSI_DRIVER} set,
 * it is a class of that real driver instead, whose snapshot class must exist.
 */
public record TestStorage(String name) {
  /** What the backend can be told to delay or refuse. */
  public enum Operation {
    PROVISION,
    CLONE,
    SNAPSHOT,
    RESTORE,
    RESIZE
  }

  public static final String FAULT = "the backend is out of order";
  static final String DRIVER = "storage.test.decant.io";

  /** Served by the same backend, but with no snapshot class. */
  public static final String DRIVER_WITHOUT_SNAPSHOTS = "plain.test.decant.io";

  /** Has no CSIDriver, and fills a claim that names a populator with nothing. */
  public static final String NAIVE_PROVISIONER = "test.decant.io/naive";

  private static final Optional<String> REAL_DRIVER = Meta.text(System.getenv("DECANT_CSI_DRIVER"));
  private static final Map<List<Object>, Boolean> FAILS = new ConcurrentHashMap<>();
  private static boolean started;

  /** Expandable, with immediate binding and reclaim Delete, unless changed. */
  public static TestStorage in(Sandbox sandbox, Consumer<StorageClass> change) {
    start();
    StorageClass storageClass =
        new StorageClassBuilder()
            .withNewMetadata()
            .withGenerateName(sandbox.namespace() + "-")
            .endMetadata()
            .withProvisioner(REAL_DRIVER.orElse(DRIVER))
            .withAllowVolumeExpansion()
            .build();
    change.accept(storageClass);
    return new TestStorage(Meta.name(sandbox.create(storageClass)));
  }

  public static TestStorage in(Sandbox sandbox) {
    return in(sandbox, _ -> {});
  }

  public static Consumer<StorageClass> preferring(String strategy) {
    return storageClass ->
        storageClass.getMetadata().getAnnotations().put(Annotations.CLONE_STRATEGY, strategy);
  }

  public static Consumer<StorageClass> awaitingConsumer() {
    return storageClass -> storageClass.setVolumeBindingMode("WaitForFirstConsumer");
  }

  /** Takes a snapshot as a user would, and waits until it is ready. */
  public static VolumeSnapshot snapshot(Claim source, String name) {
    VolumeSnapshot snapshot = new VolumeSnapshot();
    snapshot.setMetadata(new ObjectMetaBuilder().withName(name).build());
    snapshot.setSpec(new VolumeSnapshot.Spec(new VolumeSnapshot.Source(source.name()), null));
    VolumeSnapshot created = source.sandbox().create(snapshot);
    return Await.until(
        "snapshot " + name,
        () -> Cluster.admin().resource(created).require(),
        VolumeSnapshot::ready);
  }

  /** Deletes a volume's storage behind Kubernetes' back. */
  public static void lose(PersistentVolume volume) {
    NodeStore.on(Backend.node(volume)).delete(Meta.name(volume));
  }

  public Claim.Builder claim(Sandbox sandbox, String claim) {
    return sandbox.claim(claim).storageClass(name);
  }

  public void hold(Operation operation) {
    FAILS.put(List.of(name, operation), false);
  }

  public void fail(Operation operation) {
    FAILS.put(List.of(name, operation), true);
  }

  public void allow(Operation operation) {
    FAILS.remove(List.of(name, operation));
  }

  /** Whether the operation may go ahead; {@code report} hears of it if it is to fail. */
  boolean permits(Operation operation, Consumer<String> report) {
    Boolean fails = FAILS.get(List.of(name, operation));
    if (Boolean.TRUE.equals(fails)) {
      report.accept(FAULT);
    }
    return fails == null;
  }

  /** Decant is running already, so this also shows that it notices snapshots being installed. */
  private static synchronized void start() {
    if (started || REAL_DRIVER.isPresent()) {
      return;
    }
    define("VolumeSnapshot", "volumesnapshots", "Namespaced");
    define("VolumeSnapshotContent", "volumesnapshotcontents", "Cluster");
    define("VolumeSnapshotClass", "volumesnapshotclasses", "Cluster");
    for (String driver : List.of(DRIVER, DRIVER_WITHOUT_SNAPSHOTS)) {
      apply(
          "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: %s}}"
              .formatted(driver));
    }
    apply(
        "{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {name: %s}, driver: %1$s, deletionPolicy: Retain}"
            .formatted(DRIVER));
    Backend.start();
    started = true;
  }

  private static void define(String kind, String plural, String scope) {
    var definition =
        Cluster.admin()
            .resources(CustomResourceDefinition.class)
            .withName(plural + "." + VolumeSnapshot.GROUP);
    if (definition.get() == null) {
      apply(
          """
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata:
            name: %2$s.snapshot.storage.k8s.io
            annotations: {api-approved.kubernetes.io: unapproved}
          spec:
            group: snapshot.storage.k8s.io
            scope: %3$s
            names: {kind: %1$s, plural: %2$s}
            versions:
              - name: v1
                served: true
                storage: true
                subresources: {status: {}}
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
          """
              .formatted(kind, plural, scope));
    }
    Await.until(
        plural + " to be served",
        () ->
            String.valueOf(Cluster.admin().raw("/apis/snapshot.storage.k8s.io/v1"))
                .contains("\"" + plural + "\""));
  }

  private static void apply(String yaml) {
    Cluster.admin().resource("---\n" + yaml).serverSideApply();
  }
}
