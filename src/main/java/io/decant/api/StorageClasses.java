package io.decant.api;

import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads StorageClasses as Kubernetes does. */
public final class StorageClasses {
  private StorageClasses() {}

  /** A class that provisions nothing is only a name that claims and volumes share. */
  public static boolean provisions(StorageClass storageClass) {
    return !"kubernetes.io/no-provisioner".equals(storageClass.getProvisioner());
  }

  /** The newest default class. For a VM's disk, KubeVirt's default comes first. */
  public static Optional<StorageClass> defaultAmong(List<StorageClass> classes, boolean forDisk) {
    return newest(classes, Annotations.DEFAULT_VIRT_CLASS)
        .filter(_ -> forDisk)
        .or(() -> newest(classes, Annotations.DEFAULT_CLASS));
  }

  private static Optional<StorageClass> newest(List<StorageClass> classes, String marker) {
    return classes.stream()
        .filter(candidate -> Meta.flag(candidate, marker))
        .min(
            Comparator.<StorageClass, Instant>comparing(Meta::created)
                .reversed()
                .thenComparing(Meta::name));
  }
}
