package io.decant.plan.phase;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.cluster.Pods;
import io.decant.cluster.WorkerPod;
import io.decant.plan.Waits;
import io.decant.protocol.Report;
import io.decant.protocol.Wire;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a worker pod's status. */
final class Diagnosis {
  static final String UNSCHEDULABLE = "Unschedulable";

  private static final Set<String> PULL_FAULTS =
      Set.of("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull");
  private static final Pattern MISSING =
      Pattern.compile("(secret|configmap) \"([^\"]+)\" not found");

  private static final Map<String, String> REMEDIES =
      Map.of("TargetNotEmpty", " To discard that data, set " + Annotations.REPLACE + " to true.");

  private Diagnosis() {}

  /**
   * Goes by the worker's container, whose end is known a moment before the pod's.
   *
   * @param warning the kubelet's latest complaint about the pod
   */
  static Run of(Pod pod, Optional<String> warning) {
    PodStatus status = Objects.requireNonNullElse(pod.getStatus(), new PodStatus());
    Optional<ContainerState> worker =
        status.getContainerStatuses().stream()
            .filter(container -> container.getName().equals(WorkerPod.CONTAINER))
            .findAny()
            .map(ContainerStatus::getState);
    Optional<ContainerStateTerminated> end = worker.map(ContainerState::getTerminated);
    Optional<Report> last = end.map(ContainerStateTerminated::getMessage).flatMap(Wire::report);
    if (last.isPresent()
        && last.get().state() == Report.State.SUCCEEDED
        && end.get().getExitCode() == 0) {
      return new Run.Succeeded(last.get());
    }
    if (Meta.deleting(pod)) {
      return new Run.Idle(Waits.cleanup());
    }
    if (last.isPresent() && last.get().state() == Report.State.FAILED) {
      return new Run.Failed(new Outcome.Failed(last.get().reason(), sentence(last.get())));
    }
    if (end.isPresent() || Pods.ended(pod)) {
      return crashed(pod, end, last);
    }
    return worker.map(ContainerState::getRunning).isPresent()
        ? new Run.Running()
        : new Run.Idle(whyPending(pod, status, warning));
  }

  private static Run crashed(
      Pod pod, Optional<ContainerStateTerminated> end, Optional<Report> last) {
    Instant at =
        end.map(ContainerStateTerminated::getFinishedAt)
            .map(Instant::parse)
            .orElse(Meta.created(pod));
    at = at.isBefore(Meta.created(pod)) ? Meta.created(pod) : at;
    if (last.isPresent() && last.get().state() == Report.State.RETRY) {
      return new Run.Crashed(last.get().reason(), sentence(last.get()), at);
    }
    if (end.filter(ended -> "OOMKilled".equals(ended.getReason())).isPresent()) {
      return new Run.Crashed(
          "OOMKilled",
          "The worker ran out of memory: raise its limit in podResourceRequirements.",
          at);
    }
    String cause =
        Meta.text(pod.getStatus().getMessage())
            .or(() -> end.flatMap(ended -> Meta.text(ended.getMessage())))
            .or(() -> end.map(ended -> "exit status " + ended.getExitCode()))
            .orElse("no cause was given");
    return new Run.Crashed(
        "WorkerStopped",
        "Pod " + Meta.name(pod) + " stopped before it finished (" + cause + ").",
        at);
  }

  /** The worker words a fault for a shell, and knows nothing of annotations. */
  private static String sentence(Report report) {
    String text = Meta.text(report.message()).orElse(report.reason());
    // A URL or path at the start keeps its case.
    return (text.matches("(?s)[a-z]+ .*")
            ? Character.toUpperCase(text.charAt(0)) + text.substring(1)
            : text)
        + (text.endsWith(".") ? "" : ".")
        + REMEDIES.getOrDefault(report.reason(), "");
  }

  private static Outcome.Waiting whyPending(Pod pod, PodStatus status, Optional<String> warning) {
    String subject = "Pod " + Meta.name(pod);
    for (PodCondition condition : status.getConditions()) {
      if (UNSCHEDULABLE.equals(condition.getReason())) {
        return new Outcome.Waiting(
            UNSCHEDULABLE, subject + " cannot be scheduled: " + condition.getMessage());
      }
    }
    for (ContainerStatus container :
        Stream.concat(
                status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream())
            .toList()) {
      ContainerStateWaiting waiting =
          container.getState() == null ? null : container.getState().getWaiting();
      String reason = waiting == null ? "" : String.valueOf(waiting.getReason());
      if (PULL_FAULTS.contains(reason)) {
        return new Outcome.Waiting(
            "ImagePullFailed", subject + " cannot pull the image " + container.getImage() + ".");
      }
      if (waiting != null && (reason.endsWith("Error") || reason.equals("CrashLoopBackOff"))) {
        return new Outcome.Waiting(
            "WorkerNotStarted", subject + " cannot start: " + waiting.getMessage());
      }
    }
    // A copy's own key is made just after its pod, so it may be missed for an instant.
    return warning
        .filter(message -> !message.contains("\"" + Meta.name(pod) + "\" not found"))
        .map(message -> explain(subject, message))
        .orElse(new Outcome.Waiting(Waits.FOR_WORKER, subject + " is starting."));
  }

  private static Outcome.Waiting explain(String subject, String warning) {
    Matcher missing = MISSING.matcher(warning);
    if (!missing.find()) {
      return new Outcome.Waiting("WorkerNotStarted", subject + " cannot start: " + warning);
    }
    String kind = missing.group(1).equals("secret") ? "Secret" : "ConfigMap";
    return new Outcome.Waiting(
        kind + "NotFound",
        "Waiting for the " + kind + " " + missing.group(2) + ", which does not exist.");
  }
}
