package io.decant.transfer.pod;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.config.WorkerPodSettings;
import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Volume;
import io.decant.protocol.Wire;
import io.decant.runtime.Digests;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.temporary.TemporaryOwner;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeDevice;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The one builder of worker pods. A method that adds something to the pod returns where the worker
 * will find it, for the job to name.
 */
public final class WorkerPod {
  public static final String CONTAINER = "worker";

  static final String RESTART_IN_PLACE = "OnFailure";
  private static final String SOURCE = "source";
  private static final String CERTIFICATES = "trusted-certificates";
  private static final String FILES = "/run/decant/";

  /** What every worker may keep in its temporary folder. */
  private static final Quantity SCRATCH = new Quantity("128Mi");

  private final Key key;
  private final String role;
  private final Map<String, String> annotations = new TreeMap<>();
  private final PodSpec spec = new PodSpec();
  private final Container worker = new Container();
  private @Nullable String node;
  private @Nullable String imageToServe;
  private boolean writes;
  private WorkerPrivileges privileges = WorkerPrivileges.RESTRICTED;
  private boolean spools;
  private boolean restartsInPlace;

  /** {@code role} becomes the label {@code cdi.kubevirt.io}. */
  public WorkerPod(Key key, String role) {
    this.key = key;
    this.role = role;
    annotations.put(Annotations.CREATED_BY_CONTROLLER, "yes");
    annotations.put("sidecar.istio.io/inject", "false");
    annotations.put("linkerd.io/inject", "disabled");
    mount(
        new VolumeBuilder().withName("tmp").withNewEmptyDir().withSizeLimit(SCRATCH).endEmptyDir(),
        "/tmp",
        false);
  }

  /** Whether a pod that this class built reads a claim. */
  public static boolean readsClaim(Pod pod) {
    return pod.getSpec().getVolumes().stream().anyMatch(volume -> volume.getName().equals(SOURCE));
  }

  public Key key() {
    return key;
  }

  /** The node that the pod is pinned to, if it is. */
  Set<String> nodes() {
    return node == null ? Set.of() : Set.of(node);
  }

  /** Leaves room to spool an image of this size, which the worker allows to be twice as large. */
  public WorkerPod spoolingUpTo(long diskBytes) {
    spools = true;
    spec.getVolumes()
        .getFirst()
        .getEmptyDir()
        .setSizeLimit(Sizes.quantity(Sizes.roundUpToMib(2 * diskBytes) + Sizes.bytes(SCRATCH)));
    return this;
  }

  /** Read-only on the claim itself, which keeps the kubelet from applying fsGroup to it. */
  public Volume source(PersistentVolumeClaim claim) {
    return claim(SOURCE, claim, true);
  }

  public Volume target(PersistentVolumeClaim claim) {
    writes = true;
    return claim("target", claim, false);
  }

  /** Mounts a claim as a consumer would, but leaves the owners of its files alone. */
  public Volume hold(PersistentVolumeClaim claim) {
    return claim("target", claim, false);
  }

  /** Not optional: the pod does not start without it. */
  public String secret(String name) {
    return files(new VolumeBuilder().withNewSecret().withSecretName(name).endSecret());
  }

  /**
   * The Secret that {@link WorkerPods#giveSecret} makes. Each revision has its own, as that of an
   * earlier pod of this name may not be gone yet.
   */
  public String ownSecret(TemporaryOwner owner) {
    return secret(key.name() + "-" + Digests.of(owner.revision()).substring(0, 8));
  }

  /**
   * The Secret in which {@link WorkerPods} passes on the cluster's certificates, which no
   * annotation could hold.
   */
  public String trustedCertificates() {
    String name = "decant-ca-" + UUID.randomUUID();
    return mount(
        new VolumeBuilder().withName(CERTIFICATES).withNewSecret().withSecretName(name).endSecret(),
        FILES + CERTIFICATES,
        true);
  }

  /** The name of that Secret, if the pod has one. */
  static Optional<String> certificatesSecret(Pod pod) {
    return pod.getSpec().getVolumes().stream()
        .filter(volume -> volume.getName().equals(CERTIFICATES))
        .map(volume -> volume.getSecret().getSecretName())
        .findAny();
  }

  public String configMap(String name) {
    return files(new VolumeBuilder().withNewConfigMap().withName(name).endConfigMap());
  }

  /** A directory with one file that follows an annotation of the pod. */
  public String annotationFile(String annotation, String file) {
    return files(
        new VolumeBuilder()
            .withNewDownwardAPI()
            .addNewItem()
            .withPath(file)
            .withNewFieldRef("v1", "metadata.annotations['" + annotation + "']")
            .endItem()
            .endDownwardAPI());
  }

  /** The worker follows the annotation, so the limit can be changed while it runs. */
  void limitingRate(Optional<String> bytesPerSecond) {
    bytesPerSecond.ifPresent(limit -> annotations.put(Annotations.RATE_LIMIT, limit));
    String file = annotationFile(Annotations.RATE_LIMIT, "limit") + "/limit";
    worker.getEnv().add(new EnvVar(Job.RATE_LIMIT_VARIABLE, file, null));
  }

  /** For a pod whose volume decides its node, which may be cordoned or reserved for a workload. */
  public WorkerPod toleratingEveryTaint(boolean wanted) {
    if (wanted) {
      spec.getTolerations().add(new Toleration(null, null, "Exists", null, null));
    }
    return this;
  }

  /** Has the node pull a container disk, and returns the URL at which the pod serves its disk. */
  public String containerDisk(RemoteImage image) {
    imageToServe = image.url().substring("docker://".length());
    image
        .architecture()
        .ifPresent(name -> spec.getNodeSelector().put(WorkerPodSettings.ARCHITECTURE, name));
    image
        .secret()
        .ifPresent(name -> spec.getImagePullSecrets().add(new LocalObjectReference(name)));
    return ImageSource.PULLED_DISK;
  }

  /** The name and digest of the container disk that the pod's node pulled. */
  public static Optional<String> pulledImage(Pod pod) {
    return pod.getStatus().getInitContainerStatuses().stream()
        .filter(status -> status.getName().equals(ContainerDiskServer.CONTAINER))
        .flatMap(status -> Meta.text(status.getImageID()).stream())
        .findAny();
  }

  public WorkerPod annotate(Map<String, String> more) {
    annotations.putAll(more);
    return this;
  }

  public WorkerPod onNode(@Nullable String name) {
    node = name;
    return this;
  }

  /** The kubelet then runs a worker that has failed again, and counts that in the pod's status. */
  public WorkerPod restartingInPlace(boolean wanted) {
    restartsInPlace = wanted;
    return this;
  }

  public WorkerPod priorityClass(@Nullable String name) {
    spec.setPriorityClassName(name);
    return this;
  }

  public WorkerPod serviceAccount(@Nullable String name) {
    spec.setServiceAccountName(name);
    return this;
  }

  public WorkerPod asRoot(boolean wanted) {
    privileges = wanted ? WorkerPrivileges.BASELINE : WorkerPrivileges.RESTRICTED;
    return this;
  }

  public Pod build(Job job, WorkerPodSettings workload) {
    worker.setName(CONTAINER);
    worker.setCommand(List.of("decant-worker"));
    worker
        .getEnv()
        .addAll(
            0,
            List.of(
                new EnvVar(Job.VARIABLE, Wire.encode(job), null),
                new EnvVar(Job.VERBOSITY_VARIABLE, Integer.toString(workload.verbosity()), null)));
    spec.setContainers(List.of(confine(worker, workload)));
    if (spools && workload.requestsSpool()) {
      worker.getResources().getRequests().put(WorkerPodSettings.EPHEMERAL_STORAGE, SCRATCH);
    }
    if (imageToServe != null) {
      spec.getVolumes().add(ContainerDiskServer.volume());
      spec.setInitContainers(
          ContainerDiskServer.containers(imageToServe, job instanceof Job.Mount).stream()
              .map(c -> confine(c, workload))
              .toList());
    }
    spec.setRestartPolicy(restartsInPlace ? RESTART_IN_PLACE : "Never");
    spec.setAutomountServiceAccountToken(false);
    spec.setEnableServiceLinks(false);
    spec.setTerminationGracePeriodSeconds(5L);
    spec.setSecurityContext(privileges.ofPod(writes));
    workload
        .pullSecrets()
        .forEach(name -> spec.getImagePullSecrets().add(new LocalObjectReference(name)));
    workload.platform().forEach(spec.getNodeSelector()::putIfAbsent);
    Optional.ofNullable(workload.placement().nodeSelector())
        .ifPresent(spec.getNodeSelector()::putAll);
    Optional.ofNullable(workload.placement().tolerations())
        .ifPresent(spec.getTolerations()::addAll);
    spec.setAffinity(affinity(workload.placement().affinity()));
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace(key.namespace())
        .withName(key.name())
        .addToLabels(Labels.COMPONENT, role)
        .addToAnnotations(annotations)
        .endMetadata()
        .withSpec(spec)
        .build();
  }

  private Volume claim(String name, PersistentVolumeClaim claim, boolean readOnly) {
    VolumeBuilder volume =
        new VolumeBuilder().withName(name).withNewPersistentVolumeClaim(Meta.name(claim), readOnly);
    if (!Claims.block(claim)) {
      return new Volume(mount(volume, "/mnt/" + name, readOnly), false);
    }
    String device = "/dev/decant-" + name;
    spec.getVolumes().add(volume.build());
    worker.getVolumeDevices().add(new VolumeDevice(device, name));
    return new Volume(device, true);
  }

  private String files(VolumeBuilder volume) {
    String name = "files-" + spec.getVolumes().size();
    return mount(volume.withName(name), FILES + name, true);
  }

  private String mount(VolumeBuilder volume, String path, boolean readOnly) {
    spec.getVolumes().add(volume.build());
    worker
        .getVolumeMounts()
        .add(
            new VolumeMountBuilder()
                .withName(volume.getName())
                .withMountPath(path)
                .withReadOnly(readOnly)
                .build());
    return path;
  }

  private Container confine(Container container, WorkerPodSettings workload) {
    container.setImage(Objects.requireNonNullElse(container.getImage(), workload.image()));
    container.setImagePullPolicy(
        Objects.requireNonNullElse(container.getImagePullPolicy(), workload.pullPolicy()));
    container.setResources(
        new ResourceRequirementsBuilder()
            .withLimits(workload.resources().limits())
            .withRequests(workload.resources().requests())
            .build());
    container.setSecurityContext(privileges.ofContainer());
    return container;
  }

  /** Pins by affinity, since {@code nodeName} would bypass the scheduler's checks. */
  private @Nullable Affinity affinity(@Nullable Affinity configured) {
    if (node == null) {
      return configured;
    }
    NodeSelectorRequirement pin = new NodeSelectorRequirement("metadata.name", "In", List.of(node));
    List<NodeSelectorTerm> alternatives =
        Optional.ofNullable(configured)
            .map(Affinity::getNodeAffinity)
            .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
            .map(NodeSelector::getNodeSelectorTerms)
            .filter(terms -> !terms.isEmpty())
            .orElse(List.of(new NodeSelectorTerm()));
    return new AffinityBuilder(configured)
        .editOrNewNodeAffinity()
        .withRequiredDuringSchedulingIgnoredDuringExecution(
            new NodeSelector(
                alternatives.stream()
                    .map(term -> term.edit().addToMatchFields(pin).build())
                    .toList()))
        .endNodeAffinity()
        .build();
  }
}
