package io.decant.transfer.pod;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.config.CdiSettings;
import io.decant.config.WorkerPodSettings;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.WarningEvents;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.protocol.Job;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Settings;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Waits;
import io.decant.transfer.temporary.Temporaries;
import io.decant.transfer.temporary.TemporaryOwner;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LimitRange;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.readiness.Readiness;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Prepares, starts and inspects worker pods. */
@ApplicationScoped
public class WorkerPods {

  private static final Duration NODE_RECHECK = Duration.ofSeconds(5);

  /** A pod and its job. */
  public record Launch(WorkerPod pod, Job job) {
    Launch with(Map<String, String> annotations) {
      return new Launch(pod.annotate(annotations), job);
    }
  }

  private final Caches caches;
  private final CdiSettings cdiSettings;
  private final WarningEvents warnings;
  private final Temporaries temporaries;
  private final Settings settings;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  WorkerPods(
      Caches caches,
      CdiSettings cdiSettings,
      WarningEvents warnings,
      Temporaries temporaries,
      Settings settings,
      LiveReader live,
      Writes writes) {
    this.caches = caches;
    this.cdiSettings = cdiSettings;
    this.warnings = warnings;
    this.temporaries = temporaries;
    this.settings = settings;
    this.live = live;
    this.writes = writes;
  }

  /** In another namespace than the requester's, no account or network is of their choosing. */
  public static WorkerPod draft(Key key, String role, HasMetadata requester, Request request) {
    WorkerPod pod = new WorkerPod(key, role).priorityClass(request.priorityClass());
    if (key.namespace().equals(Meta.namespace(requester))) {
      Map<String, String> inherited = new HashMap<>(Meta.annotations(requester));
      inherited.keySet().retainAll(ClaimOptions.FOR_PODS);
      pod.annotate(inherited).serviceAccount(request.serviceAccount());
    }
    return pod;
  }

  public Optional<Pod> find(TemporaryOwner owner, Key key) {
    return temporaries.find(owner, caches.pods(), key);
  }

  public Pod start(TemporaryOwner owner, Launch launch) {
    launch.pod().annotate(Map.of(Annotations.WORKLOAD, workloadDigest()));
    WorkerPodSettings workload = cdiSettings.workload();
    Pod pod = launch.pod().build(launch.job(), workload);
    if (workload.usesIdleCores() && !limitsCpu(Meta.namespace(pod))) {
      Stream.concat(
              pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
          .forEach(container -> container.getResources().getLimits().remove("cpu"));
    }
    // Decant's namespace may use priorities that the requester's quota forbids.
    if (Meta.namespace(pod).equals(settings.namespace())
        && !temporaries.requestingNamespace(owner.object()).equals(settings.namespace())) {
      pod.getSpec().setPriorityClassName(null);
    }
    return temporaries.create(owner, pod);
  }

  /** Whether a pod without a CPU limit would be refused there, or be given the namespace's. */
  private boolean limitsCpu(String namespace) {
    return live.list(ResourceQuota.class, namespace).stream()
            .anyMatch(quota -> quota.getSpec().getHard().containsKey("limits.cpu"))
        || live.list(LimitRange.class, namespace).stream()
            .flatMap(range -> range.getSpec().getLimits().stream())
            .flatMap(
                item ->
                    Stream.of(
                        item.getDefault(),
                        item.getMax(),
                        item.getMin(),
                        item.getMaxLimitRequestRatio()))
            .anyMatch(amounts -> amounts.containsKey("cpu"));
  }

  /** A pod that cannot start is replaced once the administrator has changed how pods are made. */
  public WorkerState inspect(Pod pod) {
    WorkerPod.certificatesSecret(pod)
        .ifPresent(
            name ->
                giveSecret(
                    pod,
                    name,
                    () -> Map.of("ca.pem", cdiSettings.trustedCertificates().orElse(""))));
    WorkerState state =
        WorkerStatusReader.of(
            pod,
            warnings.latest(
                pod,
                "FailedMount",
                "FailedMapVolume",
                "FailedAttachVolume",
                "FailedCreatePodSandBox"));
    Optional<String> lostNode =
        Meta.text(pod.getSpec().getNodeName())
            .filter(name -> caches.nodes().get(name).filter(Readiness::isNodeReady).isEmpty());
    if (lostNode.isPresent()
        && (state instanceof WorkerState.Running || state instanceof WorkerState.Idle)) {
      return new WorkerState.Idle(
          Reason.NODE_NOT_READY.outcome(
              "Pod " + Meta.key(pod) + " is on node " + lostNode.get() + ", which is not ready.",
              NODE_RECHECK));
    }
    if (state instanceof WorkerState.Idle(Outcome.Explained why)
        && !Reason.routine(why.reason())
        && !Meta.is(pod, Annotations.WORKLOAD, workloadDigest())) {
      writes.delete(pod);
      return new WorkerState.Idle(Waits.cleanup());
    }
    return state;
  }

  /** A crash, if the pod has long been failing to mount a volume. */
  Optional<WorkerState.Crashed> unmountable(Pod pod) {
    return warnings
        .latest(pod, "FailedMount")
        .flatMap(warning -> WorkerStatusReader.unmountable(pod, warning));
  }

  private String workloadDigest() {
    return Integer.toHexString(cdiSettings.workload().hashCode());
  }

  /** Makes the Secret of its own that a pending pod waits for. It goes with the pod. */
  public void giveSecret(Pod pod, Supplier<Map<String, String>> files) {
    giveSecret(
        pod,
        pod.getSpec().getVolumes().stream()
            .flatMap(volume -> Stream.ofNullable(volume.getSecret()))
            .findAny()
            .orElseThrow()
            .getSecretName(),
        files);
  }

  private void giveSecret(Pod pod, String name, Supplier<Map<String, String>> files) {
    if (!Pods.phase(pod).equals(Pods.PENDING) || Meta.deleting(pod)) {
      return;
    }
    writes.create(
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace(Meta.namespace(pod))
            .withName(name)
            .withLabels(Labels.COMMON)
            .addToLabels(Labels.OWNED_BY, Meta.label(pod, Labels.OWNED_BY).orElseThrow())
            .addToLabels(Labels.NO_BACKUP, "true")
            .withOwnerReferences(Meta.controlledBy(pod))
            .endMetadata()
            .withStringData(files.get())
            .build());
  }
}
