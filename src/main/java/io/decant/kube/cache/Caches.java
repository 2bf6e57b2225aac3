package io.decant.kube.cache;

import io.decant.api.Claims;
import io.decant.runtime.Settings;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.storage.CSIDriver;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Optional;

/** The watches of built-in kinds that several parts of the controller share. */
@ApplicationScoped
public class Caches {
  private final Watch<PersistentVolumeClaim> claims;
  private final Watch<PersistentVolume> volumes;
  private final Watch<Pod> pods;
  private final Watch<StorageClass> classes;
  private final Watch<Node> nodes;
  private final Watch<CSIDriver> drivers;

  private final Watch<ConfigMap> ownConfigMaps;

  @Inject
  Caches(KubernetesClient client, Watches watches, Settings settings) {
    ownConfigMaps = watches.of(client.configMaps().inNamespace(settings.namespace()));
    claims = watches.of(client.persistentVolumeClaims().inAnyNamespace());
    volumes = watches.of(client.persistentVolumes());
    pods = watches.of(client.pods().inAnyNamespace());
    classes = watches.of(client.storage().v1().storageClasses());
    nodes = watches.of(client.nodes());
    drivers = watches.of(client.storage().v1().csiDrivers());
  }

  /** Observing makes the container create this bean, and so its watches, in time. */
  void register(@Observes Starting event) {}

  public Watch<PersistentVolumeClaim> claims() {
    return claims;
  }

  public Watch<PersistentVolume> volumes() {
    return volumes;
  }

  public Watch<Pod> pods() {
    return pods;
  }

  public Watch<StorageClass> classes() {
    return classes;
  }

  public Watch<Node> nodes() {
    return nodes;
  }

  public Watch<CSIDriver> drivers() {
    return drivers;
  }

  /** Those of Decant's own namespace. */
  public Watch<ConfigMap> ownConfigMaps() {
    return ownConfigMaps;
  }

  public Optional<StorageClass> classOf(PersistentVolumeClaim claim) {
    return classes.get(Claims.className(claim));
  }

  public Optional<PersistentVolume> volumeOf(PersistentVolumeClaim claim) {
    return volumes.get(claim.getSpec().getVolumeName());
  }

  /** Whether the class's provisioner leaves a claim alone that names a populator. */
  public boolean honoursPopulators(StorageClass storageClass) {
    String provisioner = storageClass.getProvisioner();
    return provisioner.equals(Claims.LOCAL_PROVISIONER) || drivers.get(provisioner).isPresent();
  }
}
