package io.decant.config;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.runtime.Settings;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The administrator's choices in force: the CDI object's, else CDIConfig's, else the defaults. */
@ApplicationScoped
public class CdiSettings {
  public static final String DEFAULT_OVERHEAD = "0.06";
  static final String FIRST_CONSUMER = "HonorWaitForFirstConsumer";

  private static final CdiConfig.Resources DEFAULT_RESOURCES =
      new CdiConfig.Resources(
          Map.of("cpu", new Quantity("750m"), "memory", new Quantity("600M")),
          Map.of("cpu", new Quantity("100m"), "memory", new Quantity("60M")));

  private final CustomResourceCaches resources;
  private final Caches caches;
  private final Settings settings;

  @Inject
  CdiSettings(CustomResourceCaches resources, Caches caches, Settings settings) {
    this.resources = resources;
    this.caches = caches;
    this.settings = settings;
  }

  /** One that an administrator wrote. Of several, the oldest is in force. */
  public Optional<Cdi> cdi() {
    return resources.cdis().list().stream()
        .filter(cdi -> !DefaultCdi.is(cdi))
        .min(Comparator.<Cdi, Instant>comparing(Meta::created).thenComparing(Meta::name));
  }

  /** The object in force, which may be Decant's own. Its annotations give defaults. */
  public Optional<Cdi> cdiOrDefault() {
    return cdi().or(() -> resources.cdis().list().stream().findAny());
  }

  public CdiConfig.Spec config() {
    Optional<Cdi> cdi = cdi();
    return (cdi.isPresent()
            ? cdi.map(present -> present.spec().config())
            : resources.configs().get(CdiConfig.NAME).map(CdiConfig::getSpec))
        .orElse(CdiConfig.Spec.EMPTY);
  }

  public Optional<Strategy> cloneStrategyOverride() {
    return cdi().flatMap(cdi -> Strategy.parse(cdi.spec().cloneStrategyOverride()));
  }

  /** Only an administrator's CDI object can switch this off, by leaving the gate out. */
  public boolean honoursFirstConsumer() {
    return cdi().isEmpty() || gate(FIRST_CONSUMER);
  }

  public boolean adoptsClaims() {
    return gate("DataVolumeClaimAdoption");
  }

  public boolean preallocates() {
    return Boolean.TRUE.equals(config().preallocation());
  }

  public boolean insecureRegistry(String hostAndPort) {
    return orEmpty(config().insecureRegistries()).stream()
        .anyMatch(entry -> entry.strip().equalsIgnoreCase(hostAndPort));
  }

  /** The share of a Filesystem volume of this class that a disk cannot use. */
  public double overhead(@Nullable String className) {
    return "".equals(className) ? 0 : Double.parseDouble(overheadText(className));
  }

  /** The class's own value, else the global one, else the default. */
  public String overheadText(@Nullable String className) {
    Optional<CdiConfig.Overhead> given = Optional.ofNullable(config().filesystemOverhead());
    return given
        .map(CdiConfig.Overhead::storageClass)
        .map(byClass -> className == null ? null : byClass.get(className))
        .flatMap(Meta::text)
        .filter(text -> text.matches(CdiConfig.Overhead.FRACTION))
        .or(() -> given.map(CdiConfig.Overhead::global))
        .orElse(DEFAULT_OVERHEAD);
  }

  public CdiConfig.Resources podResources() {
    return Objects.requireNonNullElse(config().podResourceRequirements(), DEFAULT_RESOURCES);
  }

  /** The certificates that every import trusts, as PEM text. */
  public Optional<String> trustedCertificates() {
    return Optional.ofNullable(config().importProxy())
        .flatMap(proxy -> Meta.text(proxy.trustedCAProxy()))
        .map(name -> new Key(settings.namespace(), name))
        .map(
            key ->
                caches
                    .ownConfigMaps()
                    .get(key)
                    .orElseThrow(
                        () ->
                            Halt.retry(
                                Reason.CONFIG_MAP_NOT_FOUND.text(),
                                "The ConfigMap "
                                    + key
                                    + ", which trustedCAProxy names, does not exist.")))
        .map(map -> String.join("\n", new TreeMap<>(map.getData()).values()));
  }

  public WorkerPodSettings workload() {
    Optional<Cdi.Spec> spec = cdi().map(Cdi::spec);
    return new WorkerPodSettings(
        settings.workerImage().orElseGet(this::ownImage),
        spec.flatMap(s -> Meta.text(s.imagePullPolicy())).orElse(settings.workerPullPolicy()),
        orEmpty(config().imagePullSecrets()).stream()
            .flatMap(s -> Meta.text(s.name()).stream())
            .toList(),
        podResources(),
        config().podResourceRequirements() == null,
        config().podResourceRequirements() == null && nodesOfferEphemeralStorage(),
        spec.map(Cdi.Spec::workload).orElse(new Cdi.Placement(null, null, null)),
        platform(),
        Math.clamp(
            Objects.requireNonNullElse(config().logVerbosity(), (long) settings.workerVerbosity()),
            1,
            3));
  }

  /** A rootless kubelet offers none, and a pod that requested some would never be scheduled. */
  private boolean nodesOfferEphemeralStorage() {
    return caches.nodes().list().stream()
        .anyMatch(
            node ->
                node.getStatus() != null
                    && node.getStatus()
                        .getAllocatable()
                        .containsKey(WorkerPodSettings.EPHEMERAL_STORAGE));
  }

  /** Workers that run the controller's image need the architecture that its pod selects. */
  private Map<String, String> platform() {
    Map<String, String> selector = new TreeMap<>(Map.of("kubernetes.io/os", "linux"));
    ownPod()
        .filter(_ -> settings.workerImage().isEmpty())
        .map(pod -> pod.getSpec().getNodeSelector().get(WorkerPodSettings.ARCHITECTURE))
        .ifPresent(architecture -> selector.put(WorkerPodSettings.ARCHITECTURE, architecture));
    return selector;
  }

  private Optional<Pod> ownPod() {
    return caches.pods().get(new Key(settings.namespace(), settings.podName()));
  }

  private String ownImage() {
    return ownPod()
        .map(pod -> ownContainer(pod.getSpec().getContainers()).getImage())
        .orElseThrow(
            () ->
                Reason.NO_WORKER_IMAGE.halt(
                    "The controller does not run in a pod, so it needs the setting decant.worker.image."));
  }

  /** A service mesh may have put its own container first. */
  static Container ownContainer(List<Container> containers) {
    return containers.stream()
        .filter(each -> each.getName().equals("controller"))
        .findFirst()
        .orElse(containers.getFirst());
  }

  private boolean gate(String name) {
    return orEmpty(config().featureGates()).stream()
        .anyMatch(gate -> gate.strip().equalsIgnoreCase(name));
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}
