package io.decant.e2e.storage;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.config.StorageProfiles;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.StorageClassBuilder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * A storage class of a test-only backend: another vendor's storage, which a test can delay, break
 * or deprive of a feature.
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
            .withProvisioner(DRIVER)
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

  private static synchronized void start() {
    if (started) {
      return;
    }
    for (String driver : List.of(DRIVER, DRIVER_WITHOUT_SNAPSHOTS)) {
      apply(
          "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: %s}}"
              .formatted(driver));
    }
    apply(
        "{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {name: %s, annotations: {%s: 'true'}}, driver: %1$s, deletionPolicy: Retain}"
            .formatted(DRIVER, StorageProfiles.DEFAULT_SNAPSHOT_CLASS));
    Backend.start();
    started = true;
  }

  private static void apply(String yaml) {
    Cluster.admin().resource("---\n" + yaml).serverSideApply();
  }
}
