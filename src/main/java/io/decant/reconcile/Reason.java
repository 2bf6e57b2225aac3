package io.decant.reconcile;

import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a pass ended as it did, and whether that is a wait, an error or final. Workers and volume
 * plugins may give further reasons of their own, so an {@link Outcome} holds the text.
 */
public enum Reason {
  IN_PROGRESS("InProgress", Kind.ROUTINE),
  WAIT_FOR_FIRST_CONSUMER("WaitForFirstConsumer", Kind.ROUTINE),
  WAITING_FOR_VOLUME("WaitingForVolume", Kind.ROUTINE),
  WORKER_STARTING("WorkerStarting", Kind.ROUTINE),
  WAITING_FOR_UPLOAD("WaitingForUpload", Kind.ROUTINE),
  QUEUED("Queued", Kind.ROUTINE),
  CLEANING_UP("CleaningUp", Kind.ROUTINE),
  COMPLETED("Completed", Kind.ROUTINE),
  SCHEDULED("Scheduled", Kind.ROUTINE),
  NODE_IS_WORKING("NodeIsWorking", Kind.ROUTINE),
  IMPORT_PROGRESSING("ImportProgressing", Kind.ROUTINE),
  PAUSED("Paused", Kind.ROUTINE),

  CLAIM_IN_USE("ClaimInUse", Kind.WAIT),
  CLAIM_NOT_READY("ClaimNotReady", Kind.WAIT),
  NOT_MOVABLE("NotMovable", Kind.WAIT),
  NO_STORAGE_CLASS("NoStorageClass", Kind.WAIT),
  CLONE_WITHOUT_SOURCE("CloneWithoutSource", Kind.WAIT),
  IMPORT_WITHOUT_SOURCE("ImportWithoutSource", Kind.WAIT),
  UPLOAD_WITHOUT_SOURCE("UploadWithoutSource", Kind.WAIT),
  NOT_FOUND("NotFound", Kind.WAIT),
  NO_SOURCE("NoSource", Kind.WAIT),
  SECRET_NOT_FOUND("SecretNotFound", Kind.WAIT),
  CONFIG_MAP_NOT_FOUND("ConfigMapNotFound", Kind.WAIT),
  CLONE_SOURCE_NOT_READY("CloneSourceNotReady", Kind.WAIT),
  CLONE_SOURCE_IN_USE("CloneSourceInUse", Kind.WAIT),
  TARGET_IN_USE("TargetInUse", Kind.WAIT),
  UNSCHEDULABLE("Unschedulable", Kind.WAIT),
  IMAGE_PULL_FAILED("ImagePullFailed", Kind.WAIT),
  WORKER_NOT_STARTED("WorkerNotStarted", Kind.WAIT),
  IMPORT_SCHEDULED("ImportScheduled", Kind.WAIT),
  NO_SUITABLE_NODE("NoSuitableNode", Kind.WAIT),
  CLONE_NODE_CONFLICT("CloneNodeConflict", Kind.WAIT),
  AGENT_UNAVAILABLE("AgentUnavailable", Kind.WAIT),
  INSUFFICIENT_CAPACITY("InsufficientCapacity", Kind.WAIT),

  INVALID_REQUEST("InvalidRequest", Kind.ERROR),
  ERR_CLAIM_NOT_VALID("ErrClaimNotValid", Kind.ERROR),
  UNAUTHORIZED("Unauthorized", Kind.ERROR),
  ERR_EXCEEDED_QUOTA("ErrExceededQuota", Kind.ERROR),
  ERR_RESOURCE_EXISTS("ErrResourceExists", Kind.ERROR),
  NAME_TAKEN("NameTaken", Kind.ERROR),
  CROSS_NAMESPACE_REFERENCE("CrossNamespaceReference", Kind.ERROR),
  SELF_REFERENCE("SelfReference", Kind.ERROR),
  MAX_DEPTH_REACHED("MaxDepthReached", Kind.ERROR),
  NO_PROVISIONER_MATCH("NoProvisionerMatch", Kind.ERROR),
  NO_WORKER_IMAGE("NoWorkerImage", Kind.ERROR),
  NO_POPULATOR("NoPopulator", Kind.ERROR),
  PROVISIONING_FAILED("ProvisioningFailed", Kind.ERROR),
  SNAPSHOT_FAILED("SnapshotFailed", Kind.ERROR),
  RESIZE_STUCK("ResizeStuck", Kind.ERROR),
  OOM_KILLED("OOMKilled", Kind.ERROR),
  WORKER_STOPPED("WorkerStopped", Kind.ERROR),
  EVICTED("Evicted", Kind.ERROR),
  NODE_NOT_READY("NodeNotReady", Kind.ERROR),
  ANNOTATIONS_TOO_LARGE("AnnotationsTooLarge", Kind.ERROR),
  VOLUME_DAMAGED("VolumeDamaged", Kind.ERROR),
  API_ERROR("ApiError", Kind.ERROR),
  INTERNAL_ERROR("InternalError", Kind.ERROR),
  STORAGE_MISSING("StorageMissing", Kind.ERROR),
  DATA_SOURCE_ALREADY_MANAGED("DataSourceAlreadyManaged", Kind.ERROR),
  IMPORT_FAILED("ImportFailed", Kind.ERROR),
  NO_DIGEST("NoDigest", Kind.ERROR),
  NO_VOLUME_SNAPSHOT_CLASS("NoVolumeSnapshotClass", Kind.ERROR),

  CLAIM_DELETED("ClaimDeleted", Kind.FINAL),
  CHECKSUM_ERROR("ChecksumError", Kind.FINAL),
  TARGET_NOT_EMPTY("TargetNotEmpty", Kind.FINAL),
  CLONE_SOURCE_CHANGED("CloneSourceChanged", Kind.FINAL),
  CLONE_VALIDATION_FAILED("CloneValidationFailed", Kind.FINAL),
  SIZE_REQUIRED("SizeRequired", Kind.FINAL),
  ERR_INCOMPATIBLE_PVC("ErrIncompatiblePVC", Kind.FINAL),
  REBIND_FAILED("RebindFailed", Kind.FINAL),
  NOT_SUPPORTED("NotSupported", Kind.FINAL),
  INVALID_VOLUME("InvalidVolume", Kind.FINAL);

  /** What a reason means for the request. */
  public enum Kind {
    /** A wait that is part of any healthy run, and so deserves no warning. */
    ROUTINE,
    /** A wait for something that the user may have to supply. */
    WAIT,
    /** A fault that is retried. */
    ERROR,
    /** A fault that no retry can mend. */
    FINAL
  }

  private static final Map<String, Reason> BY_TEXT =
      Stream.of(values()).collect(Collectors.toUnmodifiableMap(Reason::text, reason -> reason));

  private final String text;
  private final Kind kind;

  Reason(String text, Kind kind) {
    this.text = text;
    this.kind = kind;
  }

  /** As conditions, annotations and events spell it. */
  public String text() {
    return text;
  }

  /** The kind of any reason. One that only a worker or a plugin knows is an error. */
  public static Kind kindOf(String text) {
    Reason known = BY_TEXT.get(text);
    return known == null ? Kind.ERROR : known.kind;
  }

  public static boolean routine(String text) {
    return kindOf(text) == Kind.ROUTINE;
  }

  public Outcome.Explained outcome(String message) {
    return outcome(message, null);
  }

  /** {@code recheck} is when to run again though nothing has changed. */
  public Outcome.Explained outcome(String message, @Nullable Duration recheck) {
    return switch (kind) {
      case ROUTINE, WAIT -> new Outcome.Waiting(text, message, recheck);
      case ERROR -> new Outcome.Retry(text, message, recheck);
      case FINAL -> new Outcome.Failed(text, message);
    };
  }

  public Halt halt(String message) {
    return new Halt(outcome(message));
  }
}
