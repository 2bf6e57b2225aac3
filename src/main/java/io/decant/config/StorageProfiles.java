package io.decant.config;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.StorageProfile;
import io.decant.api.Strategy;
import io.decant.api.VolumeSnapshotClass;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves a class's profile from its spec, the class itself and what is known of its driver. */
@ApplicationScoped
public class StorageProfiles {
  public static final String DEFAULT_SNAPSHOT_CLASS =
      "snapshot.storage.kubernetes.io/is-default-class";

  private final CustomResourceCaches resources;

  @Inject
  StorageProfiles(CustomResourceCaches resources) {
    this.resources = resources;
  }

  /** The strategy to try first, whether or not the class can do it. */
  public Strategy preferredStrategy(StorageClass storageClass) {
    return statedStrategy(storageClass)
        .or(
            () ->
                KnownProvisioners.advice(storageClass)
                    .flatMap(known -> Strategy.parse(known.cloneStrategy())))
        .orElse(Strategy.SNAPSHOT);
  }

  public List<StorageProfile.PropertySet> modes(StorageClass storageClass) {
    return knownModes(storageClass).orElse(List.of(KnownProvisioners.FILES));
  }

  /** The profile's class if it suits the driver, else the driver's default, else the first. */
  public Optional<String> snapshotClass(String driver, @Nullable String className) {
    String chosen = spec(className).snapshotClass();
    return resources.snapshotClasses().list().stream()
        .filter(candidate -> candidate.driver().equals(driver))
        .min(
            Comparator.<VolumeSnapshotClass, Boolean>comparing(c -> !Meta.name(c).equals(chosen))
                .thenComparing(c -> !Meta.flag(c, DEFAULT_SNAPSHOT_CLASS))
                .thenComparing(Meta::name))
        .map(Meta::name);
  }

  /** Whether its driver puts ext4 or XFS on each volume. */
  public static boolean formatsVolumes(StorageClass storageClass) {
    return KnownProvisioners.formatsVolumes(storageClass);
  }

  /** The smallest claim that the class provisions; 0 if that is not known. */
  public long minimumBytes(StorageClass storageClass) {
    String className = Meta.name(storageClass);
    Optional<String> stated =
        resources
            .profiles()
            .get(className)
            .flatMap(profile -> Meta.annotation(profile, Annotations.MINIMUM_SIZE))
            .or(
                () ->
                    KnownProvisioners.advice(storageClass).map(KnownProvisioners.Advice::minimum));
    try {
      return stated.map(size -> Sizes.bytes(new Quantity(size))).orElse(0L);
    } catch (IllegalArgumentException | ArithmeticException notASize) {
      throw Reason.ERR_CLAIM_NOT_VALID.halt(
          "The annotation "
              + Annotations.MINIMUM_SIZE
              + " of StorageProfile "
              + className
              + " is not a size.");
    }
  }

  StorageProfile.Status status(
      StorageClass storageClass, @Nullable List<Condition> conditionsBefore) {
    String name = Meta.name(storageClass);
    Optional<String> snapshotClass = snapshotClass(storageClass.getProvisioner(), name);
    Strategy strategy = preferredStrategy(storageClass);
    if (strategy == Strategy.SNAPSHOT
        && snapshotClass.isEmpty()
        && statedStrategy(storageClass).isEmpty()) {
      strategy = Strategy.COPY;
    }
    Condition recognized =
        knownModes(storageClass).isPresent()
            ? Condition.of(
                conditionsBefore,
                "Recognized",
                true,
                "RecognizedProvisioner",
                "The modes are known.")
            : Condition.of(
                conditionsBefore,
                "Recognized",
                false,
                "UnrecognizedProvisioner",
                "ReadWriteOnce and Filesystem are assumed. Set spec.claimPropertySets for other modes.");
    return new StorageProfile.Status(
        name,
        storageClass.getProvisioner(),
        strategy.text(),
        modes(storageClass),
        snapshotClass.orElse(null),
        Objects.requireNonNullElse(spec(name).dataImportCronSourceFormat(), "pvc"),
        List.of(recognized));
  }

  private Optional<Strategy> statedStrategy(StorageClass storageClass) {
    return Strategy.parse(spec(Meta.name(storageClass)).cloneStrategy())
        .or(
            () ->
                Meta.annotation(storageClass, Annotations.CLONE_STRATEGY).flatMap(Strategy::parse));
  }

  private Optional<List<StorageProfile.PropertySet>> knownModes(StorageClass storageClass) {
    return Optional.ofNullable(spec(Meta.name(storageClass)).claimPropertySets())
        .filter(sets -> !sets.isEmpty())
        .or(
            () ->
                KnownProvisioners.advice(storageClass).map(KnownProvisioners.Advice::propertySets));
  }

  private StorageProfile.Spec spec(@Nullable String className) {
    return resources
        .profiles()
        .get(className)
        .map(StorageProfile::getSpec)
        .orElse(StorageProfile.Spec.EMPTY);
  }
}
