package io.decant.e2e.storage;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Cluster;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.HashMap;
import java.util.Map;

/** The test backend's volumes and snapshots on one node, kept by a privileged pod. */
final class NodeStore {
  private static final String NAMESPACE = "decant-test-storage";
  private static final String ROOT = "/var/lib/decant-test-storage";
  private static final Map<String, NodeStore> STORES = new HashMap<>();

  private final Pod pod;

  private NodeStore(String node) {
    KubernetesClient admin = Cluster.admin();
    admin
        .resource(
            new NamespaceBuilder().withNewMetadata().withName(NAMESPACE).endMetadata().build())
        .serverSideApply();
    Await.until(
        "the default service account",
        () -> admin.serviceAccounts().inNamespace(NAMESPACE).withName("default").get() != null);
    Pod wanted =
        admin
            .getKubernetesSerialization()
            .unmarshal(
                """
        apiVersion: v1
        kind: Pod
        metadata: {namespace: %s, name: store-%s}
        spec:
          nodeName: %2$s
          terminationGracePeriodSeconds: 0
          containers:
            - name: store
              image: %s
              imagePullPolicy: Never
              command: [sleep, "1000000"]
              terminationMessagePath: /tmp/end
              securityContext: {privileged: true, runAsUser: 0}
              volumeMounts: [{name: root, mountPath: %s}, {name: dev, mountPath: /dev}]
          volumes:
            - {name: root, hostPath: {path: %4$s, type: DirectoryOrCreate}}
            - {name: dev, hostPath: {path: /dev}}
        """
                    .formatted(NAMESPACE, node, Cluster.IMAGE, ROOT));
    admin.resource(wanted).serverSideApply();
    pod =
        Await.until(
            "the store on " + node, () -> admin.resource(wanted).require(), Readiness::isPodReady);
  }

  static synchronized NodeStore on(String node) {
    // A test that deletes a node takes the node's pods with it, though not its files.
    return STORES.compute(
        node, (_, known) -> known != null && known.exists() ? known : new NodeStore(node));
  }

  private boolean exists() {
    return Cluster.admin().resource(pod).get() != null;
  }

  /**
   * Makes a volume, from the stored item {@code origin} unless that is empty, and returns its path.
   */
  String create(String name, String origin, boolean block, long bytes) {
    if (!origin.isEmpty()) {
      copy(origin, name);
    }
    return block
        ? run(
            "truncate -s $2 $1; /usr/sbin/losetup -j $PWD/$1 -nO NAME | grep . || /usr/sbin/losetup --find --show $PWD/$1",
            name,
            Long.toString(bytes))
        : run("test -d $1 || mkdir -m 0777 $1; echo $PWD/$1", name);
  }

  void copy(String origin, String name) {
    run("rm -rf $2; /usr/bin/cp -a $1 $2", origin, name);
  }

  void grow(String name, long bytes) {
    run(
        "test ! -f $1 || { truncate -s $2 $1; /usr/sbin/losetup -c $(/usr/sbin/losetup -j $PWD/$1 -nO NAME); }",
        name,
        Long.toString(bytes));
  }

  void delete(String name) {
    run(
        "for device in $(/usr/sbin/losetup -j $PWD/$1 -nO NAME); do /usr/sbin/losetup -d $device; done; rm -rf $1",
        name);
  }

  private String run(String script, String... arguments) {
    return Cluster.exec(pod, "cd " + ROOT + "; " + script, arguments);
  }
}
