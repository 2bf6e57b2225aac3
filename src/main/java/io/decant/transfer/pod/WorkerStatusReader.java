package io.decant.transfer.pod;

import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.protocol.Report;
import io.decant.protocol.Wire;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Waits;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a worker pod's status. */
public final class WorkerStatusReader {

  private static final Set<String> PULL_FAULTS =
      Set.of("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull");
  private static final Pattern MISSING =
      Pattern.compile("(secret|configmap) \"([^\"]+)\" not found");

  /**
   * The exit statuses of an abort as a container's first process, SIGILL, SIGABRT, SIGBUS and
   * SIGSEGV.
   */
  private static final Set<Integer> CRASHES = Set.of(127, 132, 134, 135, 139);

  private static final Duration MOUNT_PATIENCE = Duration.ofMinutes(2);

  private WorkerStatusReader() {}

  /**
   * Goes by the worker's container, whose end is known a moment before the pod's.
   *
   * @param warning the kubelet's latest complaint about the pod
   */
  static WorkerState of(Pod pod, Optional<String> warning) {
    PodStatus status = Objects.requireNonNullElse(pod.getStatus(), new PodStatus());
    Optional<ContainerStatus> container =
        status.getContainerStatuses().stream()
            .filter(each -> each.getName().equals(WorkerPod.CONTAINER))
            .findAny();
    Optional<ContainerState> worker = container.map(ContainerStatus::getState);
    Optional<ContainerStateTerminated> end = worker.map(ContainerState::getTerminated);
    Optional<Report> last = end.map(ContainerStateTerminated::getMessage).flatMap(Wire::report);
    if (last.isPresent()
        && last.get().state() == Report.State.SUCCEEDED
        && end.get().getExitCode() == 0) {
      return new WorkerState.Succeeded(last.get());
    }
    if (Meta.deleting(pod)) {
      return new WorkerState.Idle(Waits.cleanup());
    }
    Optional<ContainerStateTerminated> restarting =
        end.or(
                () ->
                    container
                        .filter(_ -> worker.map(ContainerState::getWaiting).isPresent())
                        .map(ContainerStatus::getLastState)
                        .map(ContainerState::getTerminated))
            .filter(
                _ ->
                    WorkerPod.RESTART_IN_PLACE.equals(pod.getSpec().getRestartPolicy())
                        && !Pods.ended(pod));
    if (restarting.isPresent()) {
      Optional<Report> report =
          restarting.map(ContainerStateTerminated::getMessage).flatMap(Wire::report);
      return new WorkerState.Restarting(
          report
              .<Outcome.Explained>map(fault -> new Outcome.Retry(fault.reason(), sentence(fault)))
              .orElse(crashed(pod, restarting, report).why()));
    }
    if (last.isPresent() && last.get().state() == Report.State.FAILED) {
      return new WorkerState.Failed(new Outcome.Failed(last.get().reason(), sentence(last.get())));
    }
    if (end.isPresent() || Pods.ended(pod)) {
      return crashed(pod, end, last);
    }
    return worker.map(ContainerState::getRunning).isPresent()
        ? new WorkerState.Running()
        : new WorkerState.Idle(whyPending(pod, status, warning));
  }

  /**
   * Empty until the pod has had its node for long enough that a passing fault would have passed.
   */
  static Optional<WorkerState.Crashed> unmountable(Pod pod, String warning) {
    if (Meta.deleting(pod)
        || !Pods.phase(pod).equals(Pods.PENDING)
        || MISSING.matcher(warning).find()
        || since(pod, "PodReadyToStartContainers").isPresent()) {
      return Optional.empty();
    }
    return since(pod, "PodScheduled")
        .map(scheduled -> scheduled.plus(MOUNT_PATIENCE))
        .filter(Instant.now()::isAfter)
        .map(
            at ->
                new WorkerState.Crashed(
                    Reason.VOLUME_DAMAGED.outcome(
                        "The temporary volume cannot be mounted any more, and is made anew: "
                            + warning),
                    at));
  }

  private static Optional<Instant> since(Pod pod, String condition) {
    return Stream.ofNullable(pod.getStatus())
        .flatMap(status -> status.getConditions().stream())
        .filter(each -> each.getType().equals(condition) && "True".equals(each.getStatus()))
        .flatMap(each -> Stream.ofNullable(each.getLastTransitionTime()))
        .map(Instant::parse)
        .findAny();
  }

  private static WorkerState.Crashed crashed(
      Pod pod, Optional<ContainerStateTerminated> end, Optional<Report> last) {
    Instant at =
        end.map(ContainerStateTerminated::getFinishedAt)
            .map(Instant::parse)
            .orElse(Meta.created(pod));
    at = at.isBefore(Meta.created(pod)) ? Meta.created(pod) : at;
    if (Reason.EVICTED.text().equals(pod.getStatus().getReason())) {
      return new WorkerState.Crashed(
          Reason.EVICTED.outcome(
              "Pod "
                  + Meta.key(pod)
                  + " was evicted: "
                  + Meta.text(pod.getStatus().getMessage()).orElse("no cause was given.")),
          at);
    }
    if (last.isPresent() && last.get().state() == Report.State.RETRY) {
      return new WorkerState.Crashed(
          new Outcome.Retry(last.get().reason(), sentence(last.get())), at);
    }
    if (end.filter(ended -> "OOMKilled".equals(ended.getReason())).isPresent()) {
      return new WorkerState.Crashed(
          Reason.OOM_KILLED.outcome(
              "The worker ran out of memory: raise its limit in podResourceRequirements."),
          at);
    }
    if (end.filter(ended -> CRASHES.contains(ended.getExitCode())).isPresent()) {
      return new WorkerState.Crashed(
          Reason.INTERNAL_ERROR.outcome(
              "The worker crashed with exit status " + end.get().getExitCode() + "."),
          at);
    }
    String cause =
        Meta.text(pod.getStatus().getMessage())
            .or(() -> end.flatMap(ended -> Meta.text(ended.getMessage())))
            .or(() -> end.map(ended -> "exit status " + ended.getExitCode()))
            .orElse("no cause was given");
    return new WorkerState.Crashed(
        Reason.WORKER_STOPPED.outcome(
            "Pod " + Meta.key(pod) + " stopped before it finished (" + cause + ")."),
        at);
  }

  private static String sentence(Report report) {
    String text = Meta.text(report.message()).orElse(report.reason());
    // A URL or path at the start keeps its case.
    return (text.matches("(?s)[a-z]+ .*")
            ? Character.toUpperCase(text.charAt(0)) + text.substring(1)
            : text)
        + (text.endsWith(".") ? "" : ".");
  }

  private static Outcome.Explained whyPending(Pod pod, PodStatus status, Optional<String> warning) {
    String subject = "Pod " + Meta.key(pod);
    for (PodCondition condition : status.getConditions()) {
      if (Reason.UNSCHEDULABLE.text().equals(condition.getReason())) {
        return Reason.UNSCHEDULABLE.outcome(
            subject + " cannot be scheduled: " + condition.getMessage());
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
        return Reason.IMAGE_PULL_FAILED.outcome(
            subject + " cannot pull the image " + container.getImage() + ".");
      }
      if (waiting != null && (reason.endsWith("Error") || reason.equals("CrashLoopBackOff"))) {
        return Reason.WORKER_NOT_STARTED.outcome(
            subject + " cannot start: " + waiting.getMessage());
      }
    }
    // A Secret of the pod's own is made just after its pod, so it may be missed for an instant.
    return warning
        // The kubelet has mounted the volumes and made the sandbox since it warned of either.
        .filter(_ -> since(pod, "PodReadyToStartContainers").isEmpty())
        .filter(
            message ->
                !message.contains("secret \"" + Meta.name(pod))
                    && WorkerPod.certificatesSecret(pod).filter(message::contains).isEmpty())
        .map(message -> explain(subject, message))
        .orElse(Reason.WORKER_STARTING.outcome(subject + " is starting."));
  }

  private static Outcome.Explained explain(String subject, String warning) {
    Matcher missing = MISSING.matcher(warning);
    if (!missing.find()) {
      return Reason.WORKER_NOT_STARTED.outcome(
          subject + " cannot start: " + warning, Duration.ofSeconds(10));
    }
    boolean secret = missing.group(1).equals("secret");
    return (secret ? Reason.SECRET_NOT_FOUND : Reason.CONFIG_MAP_NOT_FOUND)
        .outcome(
            "Waiting for the %s %s, which does not exist."
                .formatted(secret ? "Secret" : "ConfigMap", missing.group(2)));
  }
}
