package io.decant.plan.phase;

import io.decant.api.Annotations;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.cluster.Pods;
import io.decant.cluster.Policy;
import io.decant.cluster.Warnings;
import io.decant.cluster.WorkerPod;
import io.decant.cluster.Writes;
import io.decant.plan.Owner;
import io.decant.plan.Request;
import io.decant.plan.Temporaries;
import io.decant.plan.Waits;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Prepares, starts and inspects worker pods. */
@ApplicationScoped
public class Workers {
  /** What a worker inherits from its request, in the requester's own namespace only. */
  private static final Set<String> INHERITED =
      Set.of(
          "k8s.v1.cni.cncf.io/networks",
          "v1.multus-cni.io/default-network",
          "sidecar.istio.io/inject",
          "linkerd.io/inject");

  private static final Duration ERRAND_PAUSE = Duration.ofSeconds(20);

  /** A pod and its job. */
  public record Launch(WorkerPod pod, Job job) {}

  private final Caches caches;
  private final Policy policy;
  private final Warnings warnings;
  private final Temporaries temporaries;
  private final Writes writes;

  @Inject
  Workers(Caches caches, Policy policy, Warnings warnings, Temporaries temporaries, Writes writes) {
    this.caches = caches;
    this.policy = policy;
    this.warnings = warnings;
    this.temporaries = temporaries;
    this.writes = writes;
  }

  /** In another namespace than the requester's, no account or network is of their choosing. */
  public static WorkerPod draft(Key key, String role, HasMetadata requester, Request request) {
    WorkerPod pod = new WorkerPod(key, role).priorityClass(request.priorityClass());
    if (key.namespace().equals(Meta.namespace(requester))) {
      Map<String, String> inherited = new HashMap<>(Meta.annotations(requester));
      inherited.keySet().retainAll(INHERITED);
      pod.annotate(inherited).serviceAccount(request.serviceAccount());
    }
    return pod;
  }

  Optional<Pod> find(Owner owner, Key key) {
    return temporaries.find(owner, caches.pods(), key);
  }

  Pod start(Owner owner, Launch launch) {
    launch.pod().annotate(Map.of(Annotations.WORKLOAD, workloadDigest()));
    return temporaries.create(owner, launch.pod().build(launch.job(), policy.workload()));
  }

  /** A pod that cannot start is replaced once the administrator has changed how pods are made. */
  Run inspect(Pod pod) {
    Run run =
        Diagnosis.of(
            pod,
            warnings.latest(
                pod,
                "FailedMount",
                "FailedMapVolume",
                "FailedAttachVolume",
                "FailedCreatePodSandBox"));
    if (run instanceof Run.Idle(Outcome.Waiting why)
        && !Waits.routine(why.reason())
        && !Meta.is(pod, Annotations.WORKLOAD, workloadDigest())) {
      writes.delete(pod);
      return new Run.Idle(Waits.cleanup());
    }
    return run;
  }

  private String workloadDigest() {
    return Integer.toHexString(policy.workload().hashCode());
  }

  /** Makes the Secret of the pod's own name that a pending pod waits for. It goes with the pod. */
  void giveSecret(Owner owner, Pod pod, Supplier<Map<String, String>> files) {
    if (!Pods.phase(pod).equals(Pods.PENDING) || Meta.deleting(pod)) {
      return;
    }
    writes.create(
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace(Meta.namespace(pod))
            .withName(Meta.name(pod))
            .withLabels(Labels.COMMON)
            .addToLabels(Labels.OWNED_BY, owner.uid())
            .withOwnerReferences(Meta.controlledBy(pod))
            .endMetadata()
            .withStringData(files.get())
            .build());
  }

  /** Runs a short job in one pod, again after a crash, and halts until it has succeeded. */
  public Report errand(Owner owner, Key key, Supplier<Launch> launch) {
    temporaries.discardOutdated(owner);
    Pod pod = find(owner, key).orElseGet(() -> start(owner, launch.get()));
    return switch (inspect(pod)) {
      case Run.Succeeded succeeded -> succeeded.report();
      case Run.Failed failed -> throw new Halt(failed.why());
      case Run.Idle idle -> throw new Halt(idle.why());
      case Run.Running _ ->
          throw Halt.waiting(Waits.FOR_WORKER, "Pod " + key.name() + " is running.");
      case Run.Crashed crashed -> {
        Optional<Outcome.Retry> pause = crashed.pause(ERRAND_PAUSE);
        if (pause.isEmpty()) {
          writes.delete(pod);
        }
        throw new Halt(pause.isPresent() ? pause.get() : Waits.cleanup());
      }
    };
  }
}
