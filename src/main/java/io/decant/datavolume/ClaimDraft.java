package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.ClaimSpec;
import io.decant.api.DataVolume;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.api.Sizes;
import io.decant.local.claim.GroupPlacement;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import io.fabric8.kubernetes.api.model.VolumeResourceRequirementsBuilder;
import jakarta.ws.rs.OPTIONS;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** Builds a DataVolume's claim from choices that are already made. */
final class ClaimDraft {
  /**
   * Decant's own annotations that are options, which a user may also add to a running DataVolume.
   */
  static final Set<String> OPTIONS =
      Set.of(
          Annotations.BIND_IMMEDIATELY,
          Annotations.RETAIN_POD,
          Annotations.PERMISSIVE_CLONE,
          Annotations.REPLACE,
          Annotations.PRESERVE_OWNERSHIP,
          Annotations.CLONE_IN_USE,
          Annotations.ARCHIVE_MEMBER);

  /** Apart from the options, these would be a request without authority, or a false status. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "decant\\.io/.*|k8s\\.io/Clone.*|kubectl\\.kubernetes\\.io/.*|(cdi\\.)?kubevirt\\.io/storage\\..*"
              + "|cdi\\.kubevirt\\.io/(clone(Phase|Error|FallbackReason)|dataSourceNamespace)");

  private ClaimDraft() {}

  static OwnerReference ownerReference(DataVolume volume) {
    return Meta.controlledBy(volume).edit().withBlockOwnerDeletion(true).build();
  }

  static PersistentVolumeClaim of(DataVolume volume, StorageChoice storage, long bytes) {
    ClaimSpec asked = volume.getSpec().claim();
    PersistentVolumeClaimSpec spec =
        Serialization.SERIALIZATION.convertValue(asked, PersistentVolumeClaimSpec.class);
    spec.setStorageClassName(storage.className());
    spec.setAccessModes(storage.accessModes());
    spec.setVolumeMode(storage.volumeMode());
    if (bytes != asked.requestedBytes()) {
      spec.setResources(
          new VolumeResourceRequirementsBuilder(spec.getResources())
              .addToRequests("storage", Sizes.quantity(bytes))
              .build());
    }

    Map<String, String> annotations = new HashMap<>(Meta.annotations(volume));
    annotations.keySet().removeIf(key -> RESERVED.matcher(key).matches() && !OPTIONS.contains(key));
    annotations.put(Annotations.CREATED_FOR, Meta.uid(volume));
    GroupPlacement.groupOf(volume)
        .ifPresent(group -> annotations.put(Annotations.PLACEMENT_GROUP, group));
    if (DataVolumeSources.kind(volume) == TransferKind.UPLOAD) {
      // virtctl looks for it before it uses a DataVolume again.
      annotations.put(Annotations.UPLOAD_TARGET, "");
    }
    annotations.put(
        Annotations.CONTENT_TYPE,
        Objects.requireNonNullElse(volume.getSpec().contentType(), "kubevirt"));

    Map<String, String> labels = new HashMap<>(Labels.COMMON);
    labels.putAll(Meta.labels(volume));
    if (!storage.block()) {
      // A disk image is meant to fill its volume.
      labels.put(Labels.FILLING_UP_ALERT, "disabled");
    }
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(Meta.namespace(volume))
        .withName(Meta.name(volume))
        .withLabels(labels)
        .withAnnotations(annotations)
        .withOwnerReferences(ownerReference(volume))
        .endMetadata()
        .withSpec(spec)
        .build();
  }

  /**
   * Names a populator as upstream does, which keeps the provisioner from filling the claim. No such
   * object is made: the request is read from the DataVolume.
   */
  static TypedObjectReference populator(DataVolume volume) {
    String verb = DataVolumeSources.kind(volume).verb();
    return new TypedObjectReference(
        Cdi.GROUP,
        "Volume" + verb + "Source",
        "volume-" + verb.toLowerCase(Locale.ROOT) + "-source-" + Meta.uid(volume),
        null);
  }
}
