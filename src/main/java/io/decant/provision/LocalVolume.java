package io.decant.provision;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.CSIPersistentVolumeSource;
import io.fabric8.kubernetes.api.model.LocalVolumeSource;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A volume's storage, and the node that has it or is to have it. */
public record LocalVolume(String node, VolumeSpec spec) {
  public static final String NODE = "decant.io/node";
  public static final String POOL = "decant.io/pool";
  public static final String PLUGIN = "decant.io/plugin";

  private static final String PREFIX = "pvc-";

  public static String nameFor(PersistentVolumeClaim claim) {
    return PREFIX + Meta.uid(claim);
  }

  public static boolean isOurs(PersistentVolume volume) {
    return Meta.is(volume, Annotations.PROVISIONED_BY, Claims.LOCAL_PROVISIONER)
        || Claims.driver(volume).equals(CsiDriver.NAME);
  }

  /** Empty for a Block volume or a directory. */
  public static String fsTypeOf(PersistentVolumeSpec spec) {
    return Optional.ofNullable(spec.getLocal())
        .map(LocalVolumeSource::getFsType)
        .or(() -> Optional.ofNullable(spec.getCsi()).map(CSIPersistentVolumeSource::getFsType))
        .flatMap(Meta::text)
        .orElse("");
  }

  /**
   * The storage is found by pool and name. The volume's path, which can be forged, is never read.
   */
  public static LocalVolume of(PersistentVolume volume) {
    String pool = annotation(volume, POOL);
    if (!VolumeSpec.isName(pool) || !VolumeSpec.isName(Meta.name(volume))) {
      throw Reason.INVALID_VOLUME.halt(
          "The volume's name or its " + POOL + " is not a plain name.");
    }
    PersistentVolumeSpec spec = volume.getSpec();
    ObjectReference claim = Objects.requireNonNullElseGet(spec.getClaimRef(), ObjectReference::new);
    return new LocalVolume(
        annotation(volume, NODE),
        new VolumeSpec(
            pool,
            Meta.name(volume),
            annotation(volume, PLUGIN),
            Sizes.storage(spec.getCapacity()),
            fsTypeOf(spec),
            Map.of(
                VolumeSpec.CLAIM_NAMESPACE_TAG, Meta.text(claim.getNamespace()).orElse(""),
                VolumeSpec.CLAIM_NAME_TAG, Meta.text(claim.getName()).orElse(""),
                VolumeSpec.VOLUME_NAME_TAG, Meta.name(volume))));
  }

  /**
   * Its pool, for people, if a write to the volume can find that pool full. A filesystem in an
   * image has a size of its own.
   */
  public static Optional<String> sharedPool(PersistentVolume volume) {
    boolean shares =
        Meta.is(volume, PLUGIN, "directory")
            || Claims.BLOCK.equals(volume.getSpec().getVolumeMode());
    return isOurs(volume) && shares
        ? Optional.of("pool " + annotation(volume, POOL) + " on node " + annotation(volume, NODE))
        : Optional.empty();
  }

  /** The claim that the volume is reserved for, by name only. */
  public static Optional<Key> claimOf(PersistentVolume volume) {
    return Optional.ofNullable(volume.getSpec().getClaimRef())
        .flatMap(
            claim ->
                Meta.text(claim.getName())
                    .map(name -> new Key(Meta.text(claim.getNamespace()).orElse(""), name)));
  }

  /** The claim in the storage's tags. */
  public Key taggedClaim() {
    return new Key(
        spec.tags().getOrDefault(VolumeSpec.CLAIM_NAMESPACE_TAG, ""),
        spec.tags().getOrDefault(VolumeSpec.CLAIM_NAME_TAG, ""));
  }

  /** Whether that PersistentVolume stands for this very storage. */
  public boolean isNamedBy(PersistentVolume volume) {
    return Meta.is(volume, NODE, node) && Meta.is(volume, POOL, spec.pool());
  }

  private static String annotation(PersistentVolume volume, String key) {
    return Meta.annotation(volume, key)
        .orElseThrow(() -> Reason.INVALID_VOLUME.halt("The annotation " + key + " is missing."));
  }
}
