package io.decant.lab;

import io.decant.e2e.support.Host;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * A real etcd, API server and controller manager on loopback, with Decant's manifests applied.
 * There are no nodes, so nothing runs; and no webhook is called.
 */
public final class ControlPlane implements AutoCloseable {
  private final Path folder;
  private final List<Process> processes = new ArrayList<>();
  private final String url = "https://127.0.0.1:" + freePort();
  private final String adminToken = UUID.randomUUID().toString();
  private final KubernetesClient admin;

  /**
   * @param seed is given etcd's URL before the API server starts
   * @param binderPeriod how soon Kubernetes binds a claim again after a conflict
   */
  public ControlPlane(Consumer<URI> seed, Duration binderPeriod) throws IOException {
    folder = Files.createTempDirectory("decant-control-plane");
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    String etcd = "http://127.0.0.1:" + freePort();
    start(
        "etcd --data-dir etcd --unsafe-no-fsync --listen-peer-urls http://127.0.0.1:%d --listen-client-urls %s --advertise-client-urls %2$s"
            .formatted(freePort(), etcd));
    Host.run(
        folder,
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=lab -addext subjectAltName=IP:127.0.0.1 2>/dev/null");
    Files.writeString(folder.resolve("tokens"), adminToken + ",admin,admin,system:masters\n");
    seed.accept(URI.create(etcd));
    start(
        """
        kube-apiserver --etcd-servers %s --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port %d
        --endpoint-reconciler-type none --tls-cert-file certificate.pem --tls-private-key-file key.pem
        --token-auth-file tokens --authorization-mode RBAC --allow-privileged --service-cluster-ip-range 10.96.0.0/24
        --service-account-issuer https://lab --service-account-key-file key.pem --service-account-signing-key-file key.pem
        --enable-admission-plugins OwnerReferencesPermissionEnforcement
        --disable-admission-plugins MutatingAdmissionWebhook,ServiceAccount,TaintNodesByCondition"""
            .formatted(etcd, URI.create(url).getPort()));
    Path kubeconfig = kubeconfig("admin", adminToken);
    Host.run(
        Path.of("."),
        """
        export KUBECONFIG=$1
        timeout 150 sh -c 'until kubectl get --raw /readyz 2>/dev/null; do sleep 0.3; done'
        kubectl apply --server-side --validate=false -k kubernetes/local
        kubectl apply --server-side --validate=false -f src/test/resources/snapshot-definitions.yaml
        kubectl wait --for condition=Established crd --all
        kubectl apply --server-side --validate=false -f src/test/resources/lab/storage.yaml
        """,
        kubeconfig.toString());
    start(
        """
        kube-controller-manager --kubeconfig admin.kubeconfig --leader-elect=false --secure-port 0
        --controllers persistentvolume-binder,pvc-protection,pv-protection,garbagecollector
        --kube-api-qps 1000 --kube-api-burst 1000 --flex-volume-plugin-dir flex --pvclaimbinder-sync-period %ds"""
            .formatted(binderPeriod.toSeconds()));
    admin =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
            .build();
  }

  public KubernetesClient admin() {
    return admin;
  }

  public Path folder() {
    return folder;
  }

  String url() {
    return url;
  }

  Path certificate() {
    return folder.resolve("certificate.pem");
  }

  /** Of the account that the manifests give the controller. */
  public String controllerToken() {
    return admin
        .serviceAccounts()
        .inNamespace("decant")
        .withName("decant-controller")
        .tokenRequest()
        .getStatus()
        .getToken();
  }

  public Path kubeconfig(String name, String token) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        current-context: lab
        clusters: [{name: lab, cluster: {server: "%s", certificate-authority: "%s"}}]
        users: [{name: lab, user: {token: "%s"}}]
        contexts: [{name: lab, context: {cluster: lab, user: lab}}]
        """
            .formatted(url, certificate(), token));
  }

  public static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private void start(String command) throws IOException {
    List<String> words = List.of(command.split("\\s+", -1));
    Path log = Files.createDirectories(Path.of("target/lab")).resolve(words.getFirst() + ".log");
    processes.add(
        new ProcessBuilder(words)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start());
  }

  @Override
  public synchronized void close() {
    if (admin != null) {
      admin.close();
    }
    processes.reversed().forEach(process -> process.destroyForcibly().onExit().join());
    Host.run(Path.of("."), "rm -rf \"$1\"", folder.toString());
  }
}
