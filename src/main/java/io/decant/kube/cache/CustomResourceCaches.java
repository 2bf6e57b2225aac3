package io.decant.kube.cache;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.NodeDrain;
import io.decant.api.ObjectTransfer;
import io.decant.api.StorageProfile;
import io.decant.api.VolumeCloneSource;
import io.decant.api.VolumeImportSource;
import io.decant.api.VolumeMove;
import io.decant.api.VolumePopulator;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotClass;
import io.decant.api.VolumeSnapshotContent;
import io.decant.api.VolumeUploadSource;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;

/** The watches of custom resources. Those of other projects stay empty until they are installed. */
@ApplicationScoped
public class CustomResourceCaches {
  private final Watch<Cdi> cdis;
  private final Watch<CdiConfig> configs;
  private final Watch<StorageProfile> profiles;
  private final Watch<VolumeCloneSource> cloneSources;
  private final Watch<VolumeImportSource> importSources;
  private final Watch<VolumeUploadSource> uploadSources;
  private final Watch<DataVolume> dataVolumes;
  private final Watch<DataSource> dataSources;
  private final Watch<DataImportCron> crons;
  private final Watch<VolumeMove> moves;
  private final Watch<NodeDrain> drains;
  private final Watch<ObjectTransfer> objectTransfers;
  private final Watch<VolumePopulator> populators;
  private final Watch<VolumeSnapshot> snapshots;
  private final Watch<VolumeSnapshotContent> snapshotContents;
  private final Watch<VolumeSnapshotClass> snapshotClasses;

  @Inject
  CustomResourceCaches(KubernetesClient client, Watches watches) {
    cdis = watches.of(client.resources(Cdi.class));
    configs = watches.of(client.resources(CdiConfig.class));
    profiles = watches.of(client.resources(StorageProfile.class));
    cloneSources = watches.of(client.resources(VolumeCloneSource.class).inAnyNamespace());
    importSources = watches.of(client.resources(VolumeImportSource.class).inAnyNamespace());
    uploadSources = watches.of(client.resources(VolumeUploadSource.class).inAnyNamespace());
    dataVolumes = watches.of(client.resources(DataVolume.class).inAnyNamespace());
    dataSources = watches.of(client.resources(DataSource.class).inAnyNamespace());
    crons = watches.of(client.resources(DataImportCron.class).inAnyNamespace());
    moves = watches.of(client.resources(VolumeMove.class).inAnyNamespace());
    drains = watches.of(client.resources(NodeDrain.class));
    objectTransfers = watches.of(client.resources(ObjectTransfer.class));
    populators =
        watches.optional(client, VolumePopulator.class, client.resources(VolumePopulator.class));
    snapshots =
        watches.optional(
            client, VolumeSnapshot.class, client.resources(VolumeSnapshot.class).inAnyNamespace());
    snapshotContents =
        watches.optional(
            client, VolumeSnapshotContent.class, client.resources(VolumeSnapshotContent.class));
    snapshotClasses =
        watches.optional(
            client, VolumeSnapshotClass.class, client.resources(VolumeSnapshotClass.class));
  }

  /** Observing makes the container create this bean, and so its watches, in time. */
  void register(@Observes Starting event) {}

  public Watch<Cdi> cdis() {
    return cdis;
  }

  public Watch<CdiConfig> configs() {
    return configs;
  }

  public Watch<StorageProfile> profiles() {
    return profiles;
  }

  public Watch<VolumeCloneSource> cloneSources() {
    return cloneSources;
  }

  public Watch<VolumeImportSource> importSources() {
    return importSources;
  }

  public Watch<VolumeUploadSource> uploadSources() {
    return uploadSources;
  }

  public Watch<DataVolume> dataVolumes() {
    return dataVolumes;
  }

  public Watch<DataSource> dataSources() {
    return dataSources;
  }

  public Watch<DataImportCron> crons() {
    return crons;
  }

  public Watch<VolumeMove> moves() {
    return moves;
  }

  public Watch<NodeDrain> drains() {
    return drains;
  }

  public Watch<ObjectTransfer> objectTransfers() {
    return objectTransfers;
  }

  public Watch<VolumePopulator> populators() {
    return populators;
  }

  public Watch<VolumeSnapshot> snapshots() {
    return snapshots;
  }

  public Watch<VolumeSnapshotContent> snapshotContents() {
    return snapshotContents;
  }

  public Watch<VolumeSnapshotClass> snapshotClasses() {
    return snapshotClasses;
  }
}
