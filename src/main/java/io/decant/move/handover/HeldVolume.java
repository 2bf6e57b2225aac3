package io.decant.move.handover;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Optional;

/** A PersistentVolume, and the handover that is written on it. */
public record HeldVolume(PersistentVolume volume, Handover handover) {
  /**
   * The label by which the policy in kubernetes/base/policies.yaml finds it, and the annotation.
   */
  static final String HANDOVER = "decant.io/handover";

  /** The request's kind and name. */
  static final String REQUEST = "decant.io/handoverFor";

  static final String RESERVED_NAME = "decant.io/reservedName";

  public static Optional<HeldVolume> of(PersistentVolume volume) {
    return Meta.annotation(volume, HANDOVER)
        .map(
            json ->
                new HeldVolume(
                    volume, Serialization.SERIALIZATION.unmarshal(json, Handover.class)));
  }

  /** The key of the request that holds a volume, if that is of this kind. */
  public static Optional<Key> requestOf(
      PersistentVolume volume, Class<? extends HasMetadata> kind) {
    String prefix = HasMetadata.getKind(kind) + " ";
    return Meta.annotation(volume, REQUEST)
        .filter(text -> text.startsWith(prefix))
        .map(text -> Key.parse(text.substring(prefix.length())));
  }

  public boolean isFor(HasMetadata request) {
    return handover.requestUid().equals(Meta.uid(request));
  }

  public boolean committed() {
    return handover.successor() != null;
  }

  /** Whether it is the very claim that the volume belonged to. */
  public boolean cameFrom(PersistentVolumeClaim claim) {
    return handover.claimUid().equals(Meta.uid(claim));
  }
}
