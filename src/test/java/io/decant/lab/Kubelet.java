package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.Pods;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Wire;
import io.decant.transfer.pod.WorkerPod;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Simulates worker pods. Each runs once its volumes exist, writes half of its target and then the
 * rest, and keeps the real worker's rules for receipts, checkpoints and a source that changes.
 */
final class Kubelet {
  /** What a worker has left on a volume. */
  private record Work(String attempt, String content, boolean finished) {}

  private final Simulation simulation;
  private final Map<String, Work> byVolume = new HashMap<>();
  private final Map<String, Report> unreported = new HashMap<>();

  Kubelet(Simulation simulation) {
    this.simulation = simulation;
  }

  void advance(Pod pod) {
    if (!isWorker(pod)) {
      return;
    }
    if (Pods.phase(pod).equals(Pods.PENDING) && canMount(pod)) {
      simulation.once("start", pod, () -> report(pod, Pods.RUNNING, Map.of("running", Map.of())));
    } else if (Pods.phase(pod).equals(Pods.RUNNING) && simulation.mayWork.test(pod)) {
      Report last = unreported.computeIfAbsent(Meta.uid(pod), _ -> work(pod));
      if (last != null && !(writesTarget(pod) && simulation.isArmed(pod, Fault.WORKER_LATE))) {
        simulation.once("end", pod, () -> end(pod, last));
      }
    } else if (Pods.ended(pod)
        && writesTarget(pod)
        && simulation.spend(pod, Fault.WORKER_LOST_WHILE_DOWN)) {
      simulation.admin.resource(pod).delete();
    } else if (Pods.ended(pod)
        && writesTarget(pod)
        && simulation.spend(pod, Fault.TEMPORARY_LOST_WHILE_DOWN)) {
      mounted(pod, "target")
          .filter(Temporaries::looksTemporary)
          .ifPresent(claim -> simulation.admin.resource(claim).delete());
    }
  }

  /** One step; null until the worker has ended. */
  private Report work(Pod pod) {
    return switch (job(pod)) {
      case Job.Import job -> fill(pod, job.target(), "image");
      case Job.Upload job -> fill(pod, job.target(), "image");
      case Job.Copy job -> copy(pod, job.target(), Optional.of(pod));
      case Job.Receive job -> copy(pod, job.target(), senderFor(pod));
      case Job.Send _ -> null;
      case Job.Mount _ -> finishResize(mounted(pod, "target").orElseThrow());
      default -> ending(Report.State.SUCCEEDED, "");
    };
  }

  private Report copy(Pod pod, Target target, Optional<Pod> reader) {
    return reader
        .flatMap(found -> mounted(found, "source"))
        .map(source -> fill(pod, target, simulation.content(source)))
        .orElse(null);
  }

  private Report fill(Pod pod, Target target, String content) {
    String volume = mounted(pod, "target").flatMap(Claims::volumeName).orElse(null);
    if (volume == null) {
      return null;
    }
    Work earlier = byVolume.get(volume);
    boolean own = earlier != null && earlier.attempt().equals(target.transferId());
    if (earlier != null && earlier.finished() && (own || !target.replace())) {
      return own
          ? ending(Report.State.SUCCEEDED, "")
          : ending(Report.State.FAILED, "TargetNotEmpty");
    }
    if (!own) {
      byVolume.put(volume, new Work(target.transferId(), content, false));
      simulation.write(volume, "half of " + content);
      return null;
    }
    if (simulation.spend(pod, Fault.WORKER_LOST)) {
      simulation.admin.resource(pod).delete();
      return ending(Report.State.RETRY, "WorkerStopped");
    }
    if (simulation.spend(pod, Fault.WORKER_FAILED)) {
      return ending(Report.State.RETRY, "NetworkError");
    }
    if (simulation.spend(pod, Fault.SOURCE_WRITTEN_WHILE_DOWN)) {
      Scenario.namedIn(Meta.namespace(pod)).ifPresent(simulation::writeSource);
      return null;
    }
    if (!earlier.content().equals(content)) {
      return ending(Report.State.RETRY, "CloneSourceChanged");
    }
    byVolume.put(volume, new Work(target.transferId(), content, true));
    simulation.write(volume, content);
    return ending(Report.State.SUCCEEDED, "");
  }

  private Report finishResize(PersistentVolumeClaim claim) {
    simulation.patch(
        claim,
        "status",
        "\"status\": {\"conditions\": null, \"capacity\": {\"storage\": \"%d\"}}"
            .formatted(Claims.requestedBytes(claim)));
    return ending(Report.State.SUCCEEDED, "");
  }

  private boolean canMount(Pod pod) {
    String prefix = Meta.namespace(pod) + "/";
    return Pods.claims(pod).stream()
            .map(key -> simulation.claims.getByKey(key.toString()))
            .allMatch(claim -> claim != null && Claims.bound(claim))
        && pod.getSpec().getVolumes().stream()
            .filter(volume -> volume.getSecret() != null)
            .allMatch(
                volume ->
                    simulation.secrets.getByKey(prefix + volume.getSecret().getSecretName())
                        != null);
  }

  private Optional<Pod> senderFor(Pod receiver) {
    String name = Meta.name(receiver).replace("target", "source");
    return simulation.pods.list().stream()
        .filter(other -> Meta.name(other).equals(name))
        .filter(
            other -> Meta.has(other, Annotations.PEER) && Pods.phase(other).equals(Pods.RUNNING))
        .findAny();
  }

  private Optional<PersistentVolumeClaim> mounted(Pod pod, String role) {
    return pod.getSpec().getVolumes().stream()
        .filter(
            volume -> volume.getName().equals(role) && volume.getPersistentVolumeClaim() != null)
        .findAny()
        .map(
            volume ->
                simulation.claim(
                    Meta.namespace(pod), volume.getPersistentVolumeClaim().getClaimName()));
  }

  private void end(Pod pod, Report last) {
    boolean succeeded = last.state() == Report.State.SUCCEEDED;
    report(
        pod,
        succeeded ? Pods.SUCCEEDED : Pods.FAILED,
        Map.of("terminated", Map.of("exitCode", succeeded ? 0 : 1, "message", Wire.encode(last))));
  }

  private void report(Pod pod, String phase, Map<String, ?> state) {
    var container = Map.of("name", WorkerPod.CONTAINER, "state", state);
    simulation.patch(
        pod,
        "status",
        "\"status\": "
            + Serialization.SERIALIZATION.asJson(
                Map.of(
                    "phase",
                    phase,
                    "podIP",
                    "127.0.0.1",
                    "containerStatuses",
                    List.of(container))));
  }

  private static Report ending(Report.State state, String reason) {
    return new Report(state, reason, "", 1, 1, 1, 1, Map.of(Job.Poll.DIGEST, "etag:0123456789ab"));
  }

  private static boolean isWorker(Pod pod) {
    return pod.getSpec().getContainers().getFirst().getName().equals(WorkerPod.CONTAINER);
  }

  private static boolean writesTarget(Pod pod) {
    return switch (job(pod)) {
      case Job.Import _, Job.Upload _, Job.Copy _, Job.Receive _ -> true;
      default -> false;
    };
  }

  private static Job job(Pod pod) {
    return Wire.job(
        pod.getSpec().getContainers().getFirst().getEnv().stream()
            .filter(variable -> variable.getName().equals(Job.VARIABLE))
            .findAny()
            .orElseThrow()
            .getValue());
  }
}
