package io.decant.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Runs each guide's {@code sh} blocks as they stand, but for the image server and the shell's
 * image. They cordon nodes and replace the keys, so this is not part of CI.
 */
@OnCluster
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class GuidesCheck {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```sh\n(.*?)^```");
  private static final String DATABASE =
      """
      kubectl apply -f - <<END
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec:
            terminationGracePeriodSeconds: 0
            securityContext: {runAsUser: 0}
            containers: [{name: main, image: busybox, command: [sleep, 1d], volumeMounts: [{name: data, mountPath: /data}]}]
        volumeClaimTemplates:
          - metadata: {name: data, annotations: {volume.kubernetes.io/selected-node: node1}}
            spec: {storageClassName: decant, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      END
      kubectl rollout status statefulset db --timeout 2m
      kubectl exec db-0 -- sh -c 'echo rows >/data/table; sync'
      """;

  private final Disk disk = new Disk(201);
  private final Sandbox sandbox;
  private final FileServer server;
  @TempDir Path folder;

  GuidesCheck(Sandbox sandbox, FileServer server) {
    this.sandbox = sandbox;
    this.server = server;
  }

  @BeforeEach
  void publishImage() throws IOException {
    sandbox.enforce("baseline");
    server.serve("debian.qcow2", disk.qcow2(folder));
    server.serve(
        "SHA256SUMS",
        Host.run(folder, "sha256sum disk.qcow2 | sed s/disk/debian/").getBytes(UTF_8));
  }

  @AfterEach
  void undo() {
    run(
        """
        kubectl annotate storageclass decant storageclass.kubernetes.io/is-default-class-
        kubectl delete namespace images tenant archive --ignore-not-found --wait=false
        kubectl delete objecttransfer/db-to-archive nodedrain/node2 nodedrain/node3 --ignore-not-found
        kubectl uncordon node2
        """);
  }

  @Test
  void gettingStarted() throws IOException {
    run(commandsOf("getting-started"));
    disk.assertIn(new Claim(sandbox, "debian", false));
  }

  @Test
  void goldenImages() throws IOException {
    assertThat(
            run(
                commandsOf("guides/golden-images")
                    + "kubectl -n images get datasource debian -o jsonpath={.spec.source.pvc.name}"))
        .endsWith("debian-" + Host.run(folder, "sha256sum disk.qcow2 | cut -c-12"));
  }

  @Test
  void fromVmware() throws IOException {
    Host.run(
        folder,
        """
        for n in 1 2; do qemu-img convert -O vmdk -o subformat=streamOptimized disk.raw shop-disk$n.vmdk; done
        echo '<Envelope/>' >shop.ovf; openssl sha256 shop-disk?.vmdk | sed s/SHA2-256/SHA256/ >shop.mf
        tar -cf shop.ova shop.ovf shop.mf shop-disk?.vmdk
        mkdir shop; qemu-img convert -O vmdk -o subformat=monolithicFlat disk.raw shop/shop.vmdk; echo 'memsize = "1"' >shop/shop.vmx
        """);
    server.serve("shop.ova", folder.resolve("shop.ova"));
    run(commandsOf("guides/from-vmware"));
    disk.assertIn(new Claim(sandbox, "shop-disk1", false), new Claim(sandbox, "shop-disk2", false));
    disk.assertIn(new Claim(sandbox, "shop", false));
  }

  @Test
  void snapshotsAndBackup() throws IOException {
    String later = "kubectl exec db-0 -- sh -c 'echo later >/data/table'\n";
    run(
        DATABASE
            + commandsOf("guides/snapshots")
                .replace(
                    "kubectl scale statefulset db --replicas 0",
                    later + "kubectl scale statefulset db --replicas 0"));
    assertThat(run(commandsOf("guides/backup") + "tar -xOf data.tar ./table")).endsWith("\nrows");
  }

  @Test
  void moveAndDrain() throws IOException {
    // The embedded cluster's own pods have one replica, and other tests may have left volumes.
    run(
        DATABASE
            + commandsOf("guides/move-and-drain")
                .replace("--pod-selector '", "--pod-selector 'app=db,"));
    String volume = run("kubectl -n archive get pvc db-2026 -o jsonpath={.spec.volumeName}");
    assertThat(
            new NodeAgent("node1")
                .run(
                    "unshare -m /bin/sh -ec 'mount -n /run/decant/$0 /tmp; cat /tmp/table' $1",
                    volume))
        .isEqualTo("rows");
  }

  @Test
  void gitOps() throws IOException {
    run(commandsOf("guides/gitops"));
    disk.assertIn(new Claim(sandbox, "web-root", false));
  }

  @Test
  void recovery() throws IOException {
    String retaining = sandbox.localClass(Map.of(), found -> found.setReclaimPolicy("Retain"));
    Claim released = sandbox.claim("released").storageClass(retaining).on("node1").create();
    Claim setAside = sandbox.claim("set-aside").storageClass(retaining).on("node1").create();
    List<String> volumes =
        Stream.of(released, setAside).map(claim -> Meta.name(claim.awaitBound())).toList();
    Stream.of(released, setAside).forEach(Claim::delete);
    Cluster.admin().persistentVolumes().withName(volumes.getLast()).delete();
    // A volume that says it is on a node whose kubelet never reported.
    PersistentVolume lost = sandbox.claim("data-db-2").on("node2").create().awaitBound();
    run(
        "echo '{apiVersion: v1, kind: Node, metadata: {name: node3}}' | sed '1i---' | kubectl create -f -; kubectl annotate --overwrite pv "
            + Meta.name(lost)
            + " decant.io/node=node3");

    run(
        commandsOf("guides/recovery")
            .replace("pvc-released", volumes.getFirst())
            .replace("pvc-set-aside", volumes.getLast()));

    assertThat(folder.resolve("lost.txt"))
        .hasContent(sandbox.namespace() + "/data-db-2 " + Meta.name(lost));
    Await.until(
        "the storage to go",
        () -> volumes.stream().allMatch(name -> new NodeAgent("node1").folders(name).isEmpty()));
    run(
        "kubectl annotate node node1 decant.io/discardVolumes-; kubectl annotate --overwrite node node2 decant.io/discardVolumes="
            + Meta.name(lost));
  }

  private static String commandsOf(String page) throws IOException {
    return BLOCK
        .matcher(Files.readString(Path.of("docs", page + ".md")))
        .results()
        .map(block -> block.group(1))
        .collect(Collectors.joining());
  }

  /** With the sandbox as kubectl's namespace. */
  private String run(String commands) {
    return Host.run(
        folder,
        "kubectl config view --raw --flatten >kubeconfig; export KUBECONFIG=$PWD/kubeconfig; kubectl config set-context --current --namespace $1 >/dev/null\n"
            + commands
                .replace("https://images.example.com/", server.url(""))
                .replace("image: busybox", "image: " + Cluster.IMAGE)
                .replace("namespace: default", "namespace: " + sandbox.namespace()),
        sandbox.namespace());
  }
}
