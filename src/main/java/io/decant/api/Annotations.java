package io.decant.api;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Annotation keys. Those that users write or read are part of the released interface. */
public final class Annotations {
  private static final String CDI = "cdi.kubevirt.io/";
  private static final String STORAGE = CDI + "storage.";
  private static final String DECANT = "decant.io/";

  public static final String SELECTED_NODE = "volume.kubernetes.io/selected-node";
  public static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
  public static final String PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";

  // Asking for an import
  public static final String IMPORT = STORAGE + "import.";
  public static final String LEGACY_IMPORT = "kubevirt.io/storage.import.";
  public static final String CONTENT_TYPE = STORAGE + "contentType";
  public static final String ARCHIVE_MEMBER = DECANT + "archiveMember";

  // Asking for an upload
  public static final String UPLOAD_TARGET = STORAGE + "upload.target";

  // Asking for a clone
  public static final String CLONE_REQUEST = "k8s.io/CloneRequest";
  public static final String SOURCE_NAMESPACE = CDI + "dataSourceNamespace";
  public static final String PERMISSIVE_CLONE = CDI + "permissiveClone";
  public static final String PRESERVE_OWNERSHIP = DECANT + "preserveOwnership";
  public static final String CLONE_IN_USE = DECANT + "cloneInUse";

  // Options of any request
  public static final String BIND_IMMEDIATELY = STORAGE + "bind.immediate.requested";
  public static final String PREALLOCATION_REQUESTED = STORAGE + "preallocation.requested";
  public static final String RETAIN_POD = STORAGE + "pod.retainAfterCompletion";
  public static final String PRIORITY_CLASS = STORAGE + "pod.priorityclassname";
  public static final String SERVICE_ACCOUNT = STORAGE + "pod.serviceAccountName";
  public static final String REPLACE = DECANT + "replace";

  public static final String PLACEMENT_GROUP = DECANT + "placementGroup";
  public static final String RATE_LIMIT = DECANT + "rateLimit";
  public static final String PAUSED = DECANT + "paused";

  /** On every DataVolume that Forklift makes. */
  public static final String FORKLIFT_DISK = "forklift.konveyor.io/disk-source";

  // Status of a claim
  public static final String STATE = DECANT + "state";
  public static final String SOURCE = DECANT + "source";
  public static final String PHASE = DECANT + "phase";
  public static final String TIMELINE = DECANT + "timeline";
  public static final String REASON = DECANT + "reason";
  public static final String MESSAGE = DECANT + "message";
  public static final String BYTES_DONE = DECANT + "bytesDone";
  public static final String BYTES_TOTAL = DECANT + "bytesTotal";
  public static final String BYTES_PER_SECOND = DECANT + "bytesPerSecond";
  public static final String FAILED_REQUEST = DECANT + "failedRequest";

  public static final String POD_PHASE = STORAGE + "pod.phase";
  public static final String POD_READY = STORAGE + "pod.ready";
  public static final String POD_RESTARTS = STORAGE + "pod.restarts";
  public static final String RUNNING = STORAGE + "condition.running";
  public static final String RUNNING_REASON = RUNNING + ".reason";
  public static final String RUNNING_MESSAGE = RUNNING + ".message";
  public static final String PROGRESS = STORAGE + "populator.progress";
  public static final String PRIME_CLAIM = STORAGE + "populator.pvcPrime";
  public static final String PREALLOCATED = STORAGE + "preallocation";
  public static final String IMPORT_POD = IMPORT + "importPodName";
  public static final String LEGACY_IMPORT_STATUS = LEGACY_IMPORT + "status";
  public static final String CLONE_OF = "k8s.io/CloneOf";
  public static final String CLONING_PODS = STORAGE + "clone.cloningPods";
  public static final String CLONE_TYPE = CDI + "cloneType";
  public static final String CLONE_PHASE = CDI + "clonePhase";
  public static final String CLONE_ERROR = CDI + "cloneError";
  public static final String CLONE_FALLBACK_REASON = CDI + "cloneFallbackReason";

  // DataVolumes and their claims
  public static final String USE_POPULATOR = STORAGE + "usePopulator";
  public static final String POPULATED_FOR = STORAGE + "populatedFor";
  public static final String PRE_POPULATED = STORAGE + "prePopulated";
  public static final String CHECK_STATIC_VOLUME = STORAGE + "checkStaticVolume";
  public static final String ALLOW_ADOPTION = CDI + "allowClaimAdoption";
  public static final String CREATED_FOR = CDI + "createdForDataVolume";

  public static final String DISK_BYTES = DECANT + "diskBytes";

  // Classes and profiles
  public static final String DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";
  public static final String DEFAULT_VIRT_CLASS = "storageclass.kubevirt.io/is-default-virt-class";
  public static final String CLONE_STRATEGY = CDI + "clone-strategy";
  public static final String MINIMUM_SIZE = CDI + "minimumSupportedPvcSize";

  // The CDI object and CDIConfig
  public static final String DEFAULT_CDI = DECANT + "default";
  public static final String OVERHEAD_HELD = DECANT + "overheadHeld";

  // What Decant makes or signs
  public static final String CREATED_BY_CONTROLLER = STORAGE + "createdByController";
  public static final String CLONING_POD = STORAGE + "cloningCreatedByController";
  public static final String TRANSFER = DECANT + "transfer";
  public static final String OWNER = DECANT + "owner";
  public static final String REVISION = DECANT + "revision";
  public static final String SEAL = DECANT + "seal";
  public static final String GRANT = DECANT + "grant";
  public static final String CONSUMER_NODE = DECANT + "consumerNode";
  public static final String RESERVED_FOR = DECANT + "reservedFor";
  public static final String PEER = DECANT + "peer";
  public static final String TURN = DECANT + "turn";
  public static final String WORKLOAD = DECANT + "workload";
  public static final String COPIED_ACROSS_NODES = DECANT + "copiedAcrossNodes";

  public static final String PLACED_FOR = DECANT + "placedFor";

  // Moves
  public static final String MOVE = DECANT + "move";
  public static final String COPY_FROM = DECANT + "copyFrom";
  public static final String SOURCE_VOLUME = DECANT + "sourceVolume";
  public static final String OBJECT_TRANSFER = CDI + "objectTransferName";

  // Node copies
  public static final String COPY_OF = DECANT + "copyOf";
  public static final String REQUESTED_BY = DECANT + "requestedBy";
  public static final String NODE_COPY = DECANT + "nodeCopy";
  public static final String READY_ON_NODES = DECANT + "readyOnNodes";

  public static final String PINNED_IMPORT = DECANT + "pinnedImport";
  public static final String POLL_NOW = DECANT + "pollNow";
  public static final String IMPORT_OF = DECANT + "importOf";
  public static final String LAST_USE = IMPORT + "lastUseTime";
  public static final String INHERITED_LABELS = DECANT + "inheritedLabels";
  public static final String POPULATOR = DECANT + "populator";
  public static final String GROW_DISK = DECANT + "growDisk";

  /** Where the release before the record kept its state. */
  public static final List<String> RETIRED =
      List.of(DECANT + "filledVolume", DECANT + "throughSnapshot", DECANT + "splitCopy");

  private static final Set<Object> KNOWN =
      Stream.concat(
              RETIRED.stream(), Stream.of(Annotations.class.getFields()).map(Annotations::value))
          .collect(Collectors.toUnmodifiableSet());

  private Annotations() {}

  /** Whether the key is in Decant's domain, but means nothing on a claim or request. */
  public static boolean isUnknown(String key) {
    return key.startsWith(DECANT) && !KNOWN.contains(key);
  }

  private static Object value(Field constant) {
    try {
      return constant.get(null);
    } catch (IllegalAccessException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
