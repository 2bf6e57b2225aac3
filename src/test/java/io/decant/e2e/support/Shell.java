package io.decant.e2e.support;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeDevice;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A restricted pod (uid, gid and fsGroup 107) that runs {@code sh -e} in Decant's image. The claim
 * named {@code x} appears at {@code /mnt/x}, as a directory or, in Block mode, as a device.
 */
public final class Shell {
  private static final long USER = 107;

  private final Pod pod;

  Shell(String namespace) {
    pod =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace(namespace)
            .withGenerateName("shell-")
            .endMetadata()
            .withNewSpec()
            .withRestartPolicy("Never")
            .withTerminationGracePeriodSeconds(1L)
            .withAutomountServiceAccountToken(false)
            .withNewSecurityContext()
            .withRunAsNonRoot(true)
            .withRunAsUser(USER)
            .withRunAsGroup(USER)
            .withFsGroup(USER)
            .withNewSeccompProfile()
            .withType("RuntimeDefault")
            .endSeccompProfile()
            .endSecurityContext()
            .addNewContainer()
            .withName("shell")
            .withImage(Cluster.IMAGE)
            .withImagePullPolicy("Never")
            .withNewSecurityContext()
            .withAllowPrivilegeEscalation(false)
            .withNewCapabilities()
            .withDrop("ALL")
            .endCapabilities()
            .endSecurityContext()
            .addNewVolumeMount()
            .withName("tmp")
            .withMountPath("/tmp")
            .endVolumeMount()
            .endContainer()
            .addNewVolume()
            .withName("tmp")
            .withNewEmptyDir()
            .endEmptyDir()
            .endVolume()
            .endSpec()
            .build();
  }

  public Shell mount(Claim... claims) {
    List.of(claims).forEach(claim -> attach(claim, false));
    return this;
  }

  public Shell mountReadOnly(Claim... claims) {
    List.of(claims).forEach(claim -> attach(claim, true));
    return this;
  }

  /** Through the scheduler, so that WaitForFirstConsumer claims follow. */
  public Shell on(String node) {
    pod.getSpec().getNodeSelector().put("kubernetes.io/hostname", node);
    return this;
  }

  /** Runs as root with the default capabilities; needs {@code sandbox.enforce("baseline")}. */
  public Shell asRoot() {
    pod.getSpec().setSecurityContext(null);
    container().setSecurityContext(new SecurityContextBuilder().withRunAsUser(0L).build());
    return this;
  }

  public Shell edit(Consumer<Pod> change) {
    change.accept(pod);
    return this;
  }

  /** Returns what the script printed, stripped, once its pod is gone; fails if the script does. */
  public String run(String script) {
    PodResource created = Cluster.admin().pods().resource(submit(script));
    String phase = awaitPhase(created, Set.of("Succeeded", "Failed")).getStatus().getPhase();
    String output = created.getLog().strip();
    if (!phase.equals("Succeeded")) {
      throw new AssertionError(
          "This script failed:%n%s%nIt printed:%n%s".formatted(script, output));
    }
    created.delete();
    Await.until("the shell to go", () -> created.get() == null);
    return output;
  }

  /** Starts a pod that holds its claims until it is closed. */
  public Session start() {
    PodResource created =
        Cluster.admin().pods().resource(submit("trap exit TERM; sleep 3600 & wait"));
    return new Session(awaitPhase(created, Set.of("Running")));
  }

  /** Creates the pod and does not wait for it. */
  public Pod submit(String script) {
    pod.setSpec(spec(script));
    return Cluster.admin().resource(pod).create();
  }

  /** For a workload's template. */
  public PodSpec spec(String script) {
    // Kubernetes itself reads $$ and $(NAME) in a command.
    container().setCommand(List.of("sh", "-ec", script.replace("$", "$$")));
    return pod.getSpec();
  }

  private static Pod awaitPhase(PodResource pod, Set<String> phases) {
    Await.until(
        "a shell in " + phases, () -> pod.require().getStatus().getPhase(), phases::contains);
    return pod.require();
  }

  private void attach(Claim claim, boolean readOnly) {
    String volume = "claim-" + pod.getSpec().getVolumes().size();
    String path = "/mnt/" + claim.name();
    pod.getSpec()
        .getVolumes()
        .add(
            new VolumeBuilder()
                .withName(volume)
                .withNewPersistentVolumeClaim(claim.name(), readOnly)
                .build());
    if (claim.block()) {
      container().getVolumeDevices().add(new VolumeDevice(path, volume));
    } else {
      container()
          .getVolumeMounts()
          .add(
              new VolumeMountBuilder()
                  .withName(volume)
                  .withMountPath(path)
                  .withReadOnly(readOnly)
                  .build());
    }
  }

  private Container container() {
    return pod.getSpec().getContainers().getFirst();
  }

  /** A running shell pod. */
  public record Session(Pod pod) implements AutoCloseable {
    public String name() {
      return pod.getMetadata().getName();
    }

    /** Returns what the script printed, stripped; fails if the script does. */
    public String run(String script, String... arguments) {
      return Cluster.exec(pod, script, arguments);
    }

    @Override
    public void close() {
      PodResource running = Cluster.admin().pods().resource(pod);
      running.delete();
      Await.until("the shell to go", () -> running.get() == null);
    }
  }
}
