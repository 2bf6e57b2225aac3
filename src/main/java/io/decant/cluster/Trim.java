package io.decant.cluster;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;

/** Cuts the cluster's most numerous and largest objects down to the fields that Decant reads. */
final class Trim {
  private Trim() {}

  /** Of someone else's pod: who runs it, where, and how it mounts claims. */
  static Pod pod(Pod pod) {
    if (Meta.has(pod, Annotations.SEAL)) {
      return pod;
    }
    PodSpec spec = new PodSpec();
    spec.setNodeName(pod.getSpec().getNodeName());
    spec.setServiceAccountName(pod.getSpec().getServiceAccountName());
    spec.setVolumes(
        pod.getSpec().getVolumes().stream()
            .filter(v -> v.getPersistentVolumeClaim() != null || v.getEphemeral() != null)
            .toList());
    spec.setContainers(pod.getSpec().getContainers().stream().map(Trim::container).toList());
    spec.setInitContainers(
        pod.getSpec().getInitContainers().stream().map(Trim::container).toList());
    PodStatus status = new PodStatus();
    status.setPhase(Pods.phase(pod));
    return new Pod(pod.getApiVersion(), pod.getKind(), identity(pod), spec, status);
  }

  static Node node(Node node) {
    NodeStatus status = new NodeStatus();
    if (node.getStatus() != null) {
      status.setConditions(node.getStatus().getConditions());
      status.setAddresses(node.getStatus().getAddresses());
    }
    return new Node(
        node.getApiVersion(), node.getKind(), node.getMetadata(), node.getSpec(), status);
  }

  static Event event(Event whole) {
    Event kept = new Event();
    kept.setMetadata(identity(whole));
    kept.setInvolvedObject(whole.getInvolvedObject());
    kept.setReason(whole.getReason());
    kept.setMessage(whole.getMessage());
    kept.setLastTimestamp(whole.getLastTimestamp());
    return kept;
  }

  private static ObjectMeta identity(HasMetadata object) {
    ObjectMeta whole = object.getMetadata();
    ObjectMeta kept = new ObjectMeta();
    kept.setNamespace(whole.getNamespace());
    kept.setName(whole.getName());
    kept.setUid(whole.getUid());
    kept.setResourceVersion(whole.getResourceVersion());
    kept.setDeletionTimestamp(whole.getDeletionTimestamp());
    return kept;
  }

  private static Container container(Container whole) {
    Container kept = new Container();
    kept.setImage(whole.getImage());
    kept.setVolumeMounts(whole.getVolumeMounts());
    kept.setVolumeDevices(whole.getVolumeDevices());
    return kept;
  }
}
