package io.decant.e2e.support;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The cluster that {@code ./dev} points the tests at, with Decant installed. */
public final class Cluster {
  public static final String IMAGE = "localhost/decant:dev";
  public static final String NAMESPACE = "decant";
  public static final String CONTROLLER = "decant-controller";

  private static final KubernetesClient ADMIN = new KubernetesClientBuilder().build();

  private Cluster() {}

  /** A client that may do anything. It is shared: do not close it. */
  public static KubernetesClient admin() {
    return ADMIN;
  }

  /** A client with only this bearer token's rights. */
  public static KubernetesClient withToken(String token) {
    var admin = ADMIN.getConfiguration();
    return new KubernetesClientBuilder()
        .withConfig(
            new ConfigBuilder(Config.empty())
                .withMasterUrl(admin.getMasterUrl())
                .withCaCertData(admin.getCaCertData())
                .withCaCertFile(admin.getCaCertFile())
                .withOauthToken(token)
                .build())
        .build();
  }

  /** The address at which pods reach this process. */
  public static String hostAddress() {
    String address = System.getenv("DECANT_HOST_ADDRESS");
    if (address == null) {
      throw new IllegalStateException("DECANT_HOST_ADDRESS is not set: run this through ./dev");
    }
    return address;
  }

  public static String nodeA() {
    return node(0);
  }

  public static String nodeB() {
    return node(1);
  }

  private static String node(int index) {
    List<String> names =
        ADMIN.nodes().list().getItems().stream()
            .filter(Cluster::runsOrdinaryPods)
            .map(node -> node.getMetadata().getName())
            .sorted()
            .toList();
    if (index >= names.size()) {
      throw new IllegalStateException("Two worker nodes are needed, but there are only " + names);
    }
    return names.get(index);
  }

  private static boolean runsOrdinaryPods(Node node) {
    return node.getStatus().getNodeInfo().getKubeletVersion().startsWith("v")
        && node.getSpec().getTaints().stream()
            .noneMatch(taint -> taint.getKey().startsWith("node-role.kubernetes.io/"));
  }

  /** The pods of one of Decant's workloads, other than those on their way out. */
  public static List<Pod> podsOf(String workload) {
    return ADMIN.pods().inNamespace(NAMESPACE).list().getItems().stream()
        .filter(pod -> pod.getMetadata().getName().startsWith(workload + "-"))
        .filter(pod -> pod.getMetadata().getDeletionTimestamp() == null)
        .toList();
  }

  /** Waits for a controller that is ready. */
  public static Pod controller() {
    return Await.until(
            "a ready controller",
            () -> podsOf(CONTROLLER).stream().filter(Readiness::isPodReady).findFirst(),
            pod -> pod.isPresent())
        .orElseThrow();
  }

  /** The name of the pod that holds the Lease. */
  public static String leader() {
    return ADMIN
        .leases()
        .inNamespace(NAMESPACE)
        .withName(CONTROLLER)
        .require()
        .getSpec()
        .getHolderIdentity();
  }

  /** Kills the controller and returns at once. A test that does this must be {@code @Isolated}. */
  public static void killController() {
    podsOf(CONTROLLER).forEach(pod -> ADMIN.resource(pod).withGracePeriod(0).delete());
  }

  /** Runs the action while no controller does. A test that does this must be {@code @Isolated}. */
  public static void withoutController(Runnable action) {
    var deployment = ADMIN.apps().deployments().inNamespace(NAMESPACE).withName(CONTROLLER);
    var pods = ADMIN.pods().inNamespace(NAMESPACE).withLabel("app.kubernetes.io/name", CONTROLLER);
    int replicas = deployment.require().getSpec().getReplicas();
    try {
      deployment.scale(0);
      Await.until("the controller to stop", () -> pods.list().getItems().isEmpty());
      action.run();
    } finally {
      deployment.scale(replicas);
      controller();
    }
  }

  /** Shows every version of the objects, until the result is closed. */
  public static <T> Watch watch(Informable<T> objects, Consumer<T> observer) {
    // An informer lists first, which spares it a kind of watch that older etcds cannot serve.
    return objects.inform(
            new ResourceEventHandler<T>() {
              @Override
              public void onAdd(T object) {
                observer.accept(object);
              }

              @Override
              public void onUpdate(T before, T after) {
                observer.accept(after);
              }

              @Override
              public void onDelete(T object, boolean finalStateUnknown) {
                observer.accept(object);
              }
            })
        ::stop;
  }

  /** Runs a shell script in a running pod; the arguments are its {@code $1}, {@code $2}... */
  public static String exec(Pod pod, String script, String... arguments) {
    var output = new ByteArrayOutputStream();
    String[] command =
        Stream.concat(Stream.of("sh", "-ec", script, "sh"), Stream.of(arguments))
            .toArray(String[]::new);
    int status;
    try (ExecWatch watch =
        ADMIN.pods().resource(pod).writingOutput(output).writingError(output).exec(command)) {
      status = watch.exitCode().orTimeout(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }
    String text = output.toString(StandardCharsets.UTF_8).strip();
    if (status != 0) {
      throw new AssertionError("'%s' ended with status %d:%n%s".formatted(script, status, text));
    }
    return text;
  }
}
