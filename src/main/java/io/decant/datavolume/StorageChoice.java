package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.ClaimSpec;
import io.decant.api.Claims;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.StorageClasses;
import io.decant.api.StorageProfile;
import io.decant.protocol.Job;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Request;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The class and modes of a DataVolume's claim.
 *
 * @param className null if none is named and the cluster has no default
 */
record StorageChoice(
    @Nullable String className,
    Optional<StorageClass> storageClass,
    List<String> accessModes,
    String volumeMode) {

  boolean block() {
    return volumeMode.equals(Claims.BLOCK);
  }

  /** Completes {@code spec.storage} from the classes and their profiles. Halts if it cannot. */
  static StorageChoice of(
      DataVolume.Spec spec,
      List<StorageClass> classes,
      Function<StorageClass, List<StorageProfile.PropertySet>> profileModes,
      Supplier<List<PersistentVolume>> volumes) {
    boolean archive = Request.content(spec.contentType()) == Job.Content.ARCHIVE;
    return of(spec.claim(), spec.storage() != null, archive, classes, profileModes, volumes);
  }

  static StorageChoice of(
      ClaimSpec asked,
      boolean completing,
      boolean archive,
      List<StorageClass> classes,
      Function<StorageClass, List<StorageProfile.PropertySet>> profileModes,
      Supplier<List<PersistentVolume>> volumes) {
    String named = asked.storageClassName() == null ? null : asked.storageClassName().strip();
    Optional<StorageClass> storageClass =
        named != null
            ? classes.stream().filter(candidate -> Meta.name(candidate).equals(named)).findAny()
            : StorageClasses.defaultAmong(classes, completing && !archive);
    String className = storageClass.map(Meta::name).orElse(named);
    boolean provisions = storageClass.filter(StorageClasses::provisions).isPresent();
    List<StorageProfile.PropertySet> ofVolumes =
        provisions || className == null ? List.of() : modesOfUnbound(volumes.get(), className);
    if (storageClass.isEmpty() && ofVolumes.isEmpty() && named != null && !named.isEmpty()) {
      throw invalid(
          "The storage class "
              + named
              + " does not exist, and no free PersistentVolume has it: create one of them, or name another class.");
    }

    List<String> access = Objects.requireNonNullElse(asked.accessModes(), List.of());
    String mode = archive && completing ? Claims.FILESYSTEM : asked.volumeMode();
    Optional<StorageProfile.PropertySet> fitting =
        Stream.concat(ofVolumes.stream(), storageClass.map(profileModes).orElse(List.of()).stream())
            .filter(_ -> completing)
            .filter(set -> mode == null || set.volumeMode().equals(mode))
            .filter(set -> set.accessModes().containsAll(access))
            .findFirst();
    if (access.isEmpty() && fitting.isEmpty()) {
      throw invalid(
          storageClass.isEmpty()
              ? "No storage class gives an access mode: set storageClassName or accessModes, or mark a class as the default: kubectl annotate storageclass NAME "
                  + Annotations.DEFAULT_CLASS
                  + "=true"
              : "The StorageProfile "
                  + className
                  + " has no access mode for "
                  + mode
                  + " volumes: set accessModes.");
    }
    return new StorageChoice(
        className,
        storageClass,
        access.isEmpty() ? fitting.orElseThrow().accessModes() : access,
        mode != null
            ? mode
            : fitting.map(StorageProfile.PropertySet::volumeMode).orElse(Claims.FILESYSTEM));
  }

  private static List<StorageProfile.PropertySet> modesOfUnbound(
      List<PersistentVolume> volumes, String className) {
    return volumes.stream()
        .sorted(Comparator.comparing(Meta::name))
        .map(PersistentVolume::getSpec)
        .filter(
            spec -> className.equals(Objects.requireNonNullElse(spec.getStorageClassName(), "")))
        .filter(spec -> spec.getClaimRef() == null || spec.getClaimRef().getUid() == null)
        .flatMap(
            spec ->
                spec.getAccessModes().stream()
                    .map(
                        access ->
                            new StorageProfile.PropertySet(List.of(access), spec.getVolumeMode())))
        .toList();
  }

  private static Halt invalid(String message) {
    return Reason.ERR_CLAIM_NOT_VALID.halt(message);
  }
}
