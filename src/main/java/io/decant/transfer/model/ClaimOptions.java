package io.decant.transfer.model;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;
import java.util.Set;

/** The annotations by which a user steers a transfer, however it was asked for. */
public record ClaimOptions(
    boolean replace,
    boolean preserveOwnership,
    boolean permissiveClone,
    boolean cloneInUse,
    boolean bindImmediately,
    boolean retainPod,
    Optional<String> archiveMember,
    Optional<Strategy> cloneType) {

  /** What a worker inherits from its request, in the requester's own namespace only. */
  public static final Set<String> FOR_PODS =
      Set.of(
          "k8s.v1.cni.cncf.io/networks",
          "v1.multus-cni.io/default-network",
          "sidecar.istio.io/inject",
          "linkerd.io/inject");

  public static ClaimOptions of(HasMetadata object) {
    return new ClaimOptions(
        Meta.flag(object, Annotations.REPLACE),
        Meta.flag(object, Annotations.PRESERVE_OWNERSHIP),
        Meta.flag(object, Annotations.PERMISSIVE_CLONE),
        Meta.flag(object, Annotations.CLONE_IN_USE),
        Meta.has(object, Annotations.BIND_IMMEDIATELY),
        Meta.flag(object, Annotations.RETAIN_POD),
        Meta.annotation(object, Annotations.ARCHIVE_MEMBER),
        Meta.annotation(object, Annotations.CLONE_TYPE).flatMap(Strategy::parse));
  }
}
