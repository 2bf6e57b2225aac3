package io.decant.kube;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimVolumeSource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Facts about a pod that need no cluster to answer. */
public final class Pods {
  public static final String PENDING = "Pending";
  public static final String RUNNING = "Running";
  public static final String SUCCEEDED = "Succeeded";
  public static final String FAILED = "Failed";

  private Pods() {}

  public static String phase(Pod pod) {
    return Optional.ofNullable(pod.getStatus()).map(PodStatus::getPhase).orElse(PENDING);
  }

  /** Also in the moment between the end of its last container and the change of its phase. */
  public static boolean ended(Pod pod) {
    if (phase(pod).equals(SUCCEEDED) || phase(pod).equals(FAILED)) {
      return true;
    }
    List<ContainerStatus> containers =
        pod.getStatus() == null ? List.of() : pod.getStatus().getContainerStatuses();
    return "Never".equals(pod.getSpec().getRestartPolicy())
        && !containers.isEmpty()
        && containers.stream()
            .allMatch(c -> c.getState() != null && c.getState().getTerminated() != null);
  }

  public static boolean scheduled(Pod pod) {
    return Meta.text(pod.getSpec().getNodeName()).isPresent();
  }

  public static List<Key> claims(Pod pod) {
    return pod.getSpec().getVolumes().stream()
        .flatMap(volume -> claimName(pod, volume).stream())
        .map(name -> new Key(Meta.namespace(pod), name))
        .toList();
  }

  /** Whether any container has the claim as a device, or mounted without {@code readOnly}. */
  public static boolean canWrite(Pod pod, String claim) {
    PodSpec spec = pod.getSpec();
    List<Container> containers =
        Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream()).toList();
    return spec.getVolumes().stream()
        .filter(volume -> claimName(pod, volume).filter(claim::equals).isPresent())
        .filter(
            volume ->
                volume.getPersistentVolumeClaim() == null
                    || !Boolean.TRUE.equals(volume.getPersistentVolumeClaim().getReadOnly()))
        .anyMatch(volume -> containers.stream().anyMatch(c -> writes(c, volume.getName())));
  }

  private static boolean writes(Container container, String volume) {
    return container.getVolumeDevices().stream().anyMatch(d -> d.getName().equals(volume))
        || container.getVolumeMounts().stream()
            .anyMatch(m -> m.getName().equals(volume) && !Boolean.TRUE.equals(m.getReadOnly()));
  }

  private static Optional<String> claimName(Pod pod, Volume volume) {
    if (volume.getEphemeral() != null) {
      return Optional.of(Meta.name(pod) + "-" + volume.getName());
    }
    return Optional.ofNullable(volume.getPersistentVolumeClaim())
        .map(PersistentVolumeClaimVolumeSource::getClaimName);
  }
}
