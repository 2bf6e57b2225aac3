package io.decant.move.handover;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.provision.LocalVolume;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Builds the claim that takes another's place: the same in all but its volume, and perhaps name.
 */
final class ReplacementClaim {
  /** What Kubernetes has noted of the earlier binding, and Decant of the move. */
  private static final Pattern OUTDATED =
      Pattern.compile(
          "(pv|volume|volume[.]beta)[.]kubernetes[.]io/.*|" + Pattern.quote(Annotations.MOVE));

  private ReplacementClaim() {}

  /** {@code previous} must be read live, since the cache leaves most of its metadata out. */
  static PersistentVolumeClaim of(
      PersistentVolumeClaim previous, Key name, PersistentVolume volume) {
    Map<String, String> annotations = new TreeMap<>(Meta.annotations(previous));
    annotations
        .keySet()
        .removeIf(OUTDATED.asMatchPredicate().or(TransferRecords.withoutRecord()::containsKey));
    Meta.annotation(volume, LocalVolume.NODE)
        .ifPresent(node -> annotations.put(Annotations.SELECTED_NODE, node));
    Meta.annotation(volume, Annotations.PROVISIONED_BY)
        .ifPresent(driver -> annotations.put("volume.kubernetes.io/storage-provisioner", driver));
    boolean renamed = !name.equals(Meta.key(previous));
    if (renamed
        && Meta.controller(previous)
            .filter(owner -> owner.getKind().equals("DataVolume"))
            .isPresent()) {
      annotations.put(Annotations.POPULATED_FOR, name.name());
    }
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(name.namespace())
        .withName(name.name())
        .withLabels(new TreeMap<>(Meta.labels(previous)))
        .withAnnotations(annotations)
        .withOwnerReferences(renamed ? List.of() : previous.getMetadata().getOwnerReferences())
        .endMetadata()
        .withNewSpecLike(previous.getSpec())
        .withVolumeName(Meta.name(volume))
        .withStorageClassName(
            Objects.requireNonNullElse(volume.getSpec().getStorageClassName(), ""))
        .withVolumeAttributesClassName(volume.getSpec().getVolumeAttributesClassName())
        .endSpec()
        .build();
  }
}
