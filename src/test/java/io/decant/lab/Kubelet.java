package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Json;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.cluster.Pods;
import io.decant.cluster.WorkerPod;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Wire;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Simulates worker pods: each runs once its volumes exist, and appends to its target's content. */
record Kubelet(World world) {
  void advance(Pod pod) {
    if (!Meta.has(pod, Annotations.SEAL)) {
      return;
    }
    if (Pods.phase(pod).equals(Pods.PENDING) && canMount(pod)) {
      world.once("start", pod, () -> report(pod, Pods.RUNNING, Map.of("running", Map.of())));
    } else if (Pods.phase(pod).equals(Pods.RUNNING)) {
      // Only a poll mounts nothing.
      if (Pods.claims(pod).isEmpty()) {
        succeed(pod);
      }
      mounted(pod, "target").ifPresent(target -> work(pod, target));
    }
  }

  private boolean canMount(Pod pod) {
    String prefix = Meta.namespace(pod) + "/";
    return Pods.claims(pod).stream()
            .map(key -> world.claims.getByKey(key.toString()))
            .allMatch(claim -> claim != null && Claims.bound(claim))
        && pod.getSpec().getVolumes().stream()
            .filter(volume -> volume.getSecret() != null)
            .allMatch(
                volume ->
                    world.secrets.getByKey(prefix + volume.getSecret().getSecretName()) != null);
  }

  private void work(Pod pod, PersistentVolumeClaim target) {
    String job =
        pod.getSpec().getContainers().getFirst().getEnv().stream()
            .filter(variable -> variable.getName().equals(Job.VARIABLE))
            .findAny()
            .orElseThrow()
            .getValue();
    if (job.startsWith("{\"Mount\"")) {
      world.once(
          "resize",
          pod,
          () ->
              world.patch(
                  target,
                  "status",
                  "\"status\": {\"conditions\": null, \"capacity\": {\"storage\": \"%d\"}}"
                      .formatted(Claims.requestedBytes(target))));
      succeed(pod);
    } else if (job.startsWith("{\"Import\"") || job.startsWith("{\"Upload\"")) {
      fill(pod, target, "image");
    } else {
      Optional<Pod> reader = job.startsWith("{\"Copy\"") ? Optional.of(pod) : senderFor(pod);
      reader
          .flatMap(found -> mounted(found, "source"))
          .ifPresent(source -> fill(pod, target, world.content(source)));
    }
  }

  private Optional<Pod> senderFor(Pod receiver) {
    return world.pods.list().stream()
        .filter(
            other -> Meta.has(other, Annotations.PEER) && Pods.phase(other).equals(Pods.RUNNING))
        .filter(
            other ->
                Meta.label(other, Labels.OWNED_BY).equals(Meta.label(receiver, Labels.OWNED_BY)))
        .findAny();
  }

  /** Appending shows a volume that was filled twice. */
  private void fill(Pod pod, PersistentVolumeClaim target, String content) {
    world.once(
        "fill",
        pod,
        () ->
            world.data.merge(
                target.getSpec().getVolumeName(),
                content,
                (old, more) -> old.equals("nothing") ? more : old + " " + more));
    succeed(pod);
  }

  private void succeed(Pod pod) {
    String last =
        Wire.encode(
            new Report(
                Report.State.SUCCEEDED,
                "",
                "",
                1,
                1,
                1,
                1,
                Map.of(Job.Poll.DIGEST, "etag:0123456789ab")));
    world.once(
        "end",
        pod,
        () ->
            report(
                pod, Pods.SUCCEEDED, Map.of("terminated", Map.of("exitCode", 0, "message", last))));
  }

  private Optional<PersistentVolumeClaim> mounted(Pod pod, String role) {
    return pod.getSpec().getVolumes().stream()
        .filter(
            volume -> volume.getName().equals(role) && volume.getPersistentVolumeClaim() != null)
        .findAny()
        .map(
            volume ->
                world.claim(Meta.namespace(pod), volume.getPersistentVolumeClaim().getClaimName()));
  }

  private void report(Pod pod, String phase, Map<String, ?> state) {
    var container = Map.of("name", WorkerPod.CONTAINER, "state", state);
    world.patch(
        pod,
        "status",
        "\"status\": "
            + Json.SERIALIZATION.asJson(
                Map.of(
                    "phase",
                    phase,
                    "podIP",
                    "127.0.0.1",
                    "containerStatuses",
                    List.of(container))));
  }
}
