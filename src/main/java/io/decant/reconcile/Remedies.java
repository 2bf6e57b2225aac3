package io.decant.reconcile;

import io.decant.api.Annotations;

/**
 * What a user can do about a reason, the worker's included. The worker words a fault for a shell,
 * and knows nothing of manifests. A reason that is not here has its remedy in each of its messages.
 */
public final class Remedies {
  private Remedies() {}

  /** The outcome's message, followed by its remedy. */
  public static String appendTo(Outcome.Explained why) {
    String remedy = of(why.reason());
    return remedy.isEmpty() || why.message().endsWith(remedy)
        ? why.message()
        : why.message().replaceFirst("[.\\s]*$", ". ") + remedy;
  }

  /** Empty if there is none to add. */
  public static String of(String reason) {
    return switch (reason) {
      case "CloneWithoutSource",
          "ImportWithoutSource",
          "UploadWithoutSource",
          "SecretNotFound",
          "ConfigMapNotFound" ->
          "Create it, or correct its name.";
      case "NoSource" -> "Set its spec.source, or wait for its DataImportCron's first import.";
      case "CloneSourceNotReady" -> "Describe the source to see what it waits for.";
      case "CloneSourceInUse", "TargetInUse", "ClaimInUse" -> "Stop that pod.";
      case "Unschedulable", "WorkerNotStarted" ->
          "Mend that cause, or change the workload field of the CDI object.";
      case "ImagePullFailed" -> "Check the image's name and its pull Secret.";
      case "NoSuitableNode" ->
          "Check the nodes' taints, the class's allowedTopologies and Decant's agents.";
      case "CloneNodeConflict" -> "Allow the source's node in the class's allowedTopologies.";
      case "AgentUnavailable" -> "Look at that node and at its decant-agent pod.";
      case "InsufficientCapacity" ->
          "Free space in the pool, ask for less, or correct the class's pool.";
      case "PoolFull" -> "Free space in the pool, and the transfer goes on.";
      case "StorageMissing" -> "Check that the pool's disk is mounted.";
      case "ErrExceededQuota" ->
          "Raise the quota, which temporary claims and pods count against too.";
      case "ErrResourceExists", "NameTaken" -> "Delete that object, or choose another name.";
      case "NoProvisionerMatch" -> "Create a storage class of that driver.";
      case "ProvisioningFailed", "SnapshotFailed", "ResizeStuck" ->
          "Check the storage class and its provisioner.";
      case "NodeNotReady" ->
          "Bring the node back, or delete it so that the work starts again elsewhere.";
      case "WorkerStopped" -> "If it happens again, look at that pod's node.";
      case "Evicted" ->
          "Free memory or ephemeral storage on the node, or raise podResourceRequirements.";
      case "ApiError" -> "Check the policy or right that the Kubernetes API names.";
      case "HttpError" -> "Check the URL and its credentials.";
      case "NetworkError", "SourceInterrupted" ->
          "Check the server, the proxy and any NetworkPolicy.";
      case "TlsError" ->
          "Put the server's certificate authority, as PEM, in the ConfigMap that certConfigMap names.";
      case "InvalidCredentials" -> "Correct the Secret's keys.";
      case "VerifyFailed", "IOError", "VolumeDamaged" -> "Check the volume's storage.";
      case "UploadInterrupted" -> "Continue the upload, or send the file again.";
      case "InternalError", "ProtocolError", "NoDigest" ->
          "Please report this, with the pod's log.";
      case "InvalidJob", "MissingLibrary" -> "Make decant.worker.image the controller's own image.";
      case "ChecksumError" -> "Correct the checksum, which is that of the file as it is served.";
      case "UnsupportedFormat", "CorruptImage", "LimitExceeded", "UnsafePath" ->
          "Check that the source is the file that you mean, or use another.";
      case "InvalidSource" -> "Correct the request.";
      case "InvalidTarget", "ErrIncompatiblePVC" ->
          "Use a new claim with a volume mode and content type that fit the source.";
      case "NoScratchSpace" -> "Serve the image uncompressed, from a server with range requests.";
      case "SeveralDisks" -> "Name one in the annotation " + Annotations.ARCHIVE_MEMBER + ".";
      case "NoDisk" -> "Check the source, and any annotation " + Annotations.ARCHIVE_MEMBER + ".";
      case "PlatformNotFound" -> "Name one that it has in platform.architecture.";
      case "UnreadableFile" ->
          "Remove that file from the source, or, if only its owner may read it, set "
              + Annotations.PRESERVE_OWNERSHIP
              + " to true.";
      case "AttributeNotKept" ->
          "Use storage that holds such attributes, set "
              + Annotations.PRESERVE_OWNERSHIP
              + " to true, or remove it from the source.";
      case "TooSmall", "CloneValidationFailed" -> "Ask for a larger size.";
      case "TargetNotEmpty" -> "To discard that data, set " + Annotations.REPLACE + " to true.";
      case "CloneSourceChanged" -> "Stop whatever writes to the source.";
      case "ClaimDeleted" -> "Delete this request.";
      case "RebindFailed" -> "Delete the claim and create it again.";
      case "NotSupported" -> "Export the disk, and import it by http, s3, gcs or registry.";
      case "InvalidVolume" -> "Restore the volume's decant.io annotations.";
      case "DataSourceAlreadyManaged" -> "Choose another managedDataSource.";
      case "NoVolumeSnapshotClass" ->
          "Create one, or set the profile's dataImportCronSourceFormat to pvc.";
      case "NoVersion", "NoChecksum" -> "Set checksumURL to a list that names the file.";
      default -> "";
    };
  }
}
