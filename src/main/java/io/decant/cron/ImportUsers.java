package io.decant.cron;

import io.decant.api.Claims;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.api.VolumeSnapshot;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what still depends on a claim or snapshot. */
@ApplicationScoped
class ImportUsers {
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final ClaimMounts mounts;
  private final TransferRecords records;

  @Inject
  ImportUsers(
      Caches caches, CustomResourceCaches resources, ClaimMounts mounts, TransferRecords records) {
    this.caches = caches;
    this.resources = resources;
    this.mounts = mounts;
    this.records = records;
  }

  Optional<HasMetadata> of(Source.Stored source) {
    Stream<Pod> pods =
        caches.claims().get(source.key()).filter(_ -> !source.snapshot()).stream()
            .flatMap(mounts::users);
    return Stream.<Stream<? extends HasMetadata>>of(
            pods,
            caches.claims().list().stream()
                .filter(claim -> clones(claim, source) || isProvisionedFrom(claim, source)),
            resources.dataVolumes().list().stream().filter(volume -> clones(volume, source)),
            resources.dataSources().list().stream().filter(named -> names(named, source)),
            resources.snapshots().list(source.key().namespace()).stream()
                .filter(snapshot -> isBeingTaken(snapshot, source)))
        .<HasMetadata>flatMap(users -> users)
        .findFirst();
  }

  private boolean clones(PersistentVolumeClaim claim, Source.Stored source) {
    return records
        .stored(claim)
        .filter(record -> !record.state().over())
        .map(TransferRecord::source)
        .filter(read -> source.equals(read.stored()))
        .isPresent();
  }

  private static boolean isProvisionedFrom(PersistentVolumeClaim claim, Source.Stored source) {
    TypedObjectReference from = claim.getSpec().getDataSourceRef();
    return from != null
        && Claims.volumeName(claim).isEmpty()
        && from.getKind().equals(source.snapshot() ? "VolumeSnapshot" : "PersistentVolumeClaim")
        && source
            .key()
            .equals(
                new Key(
                    Meta.text(from.getNamespace()).orElse(Meta.namespace(claim)), from.getName()));
  }

  private static boolean clones(DataVolume volume, Source.Stored source) {
    DataVolume.Source from = volume.getSpec().source();
    return from != null
        && !volume.succeeded()
        && !volume.failed()
        && is(source.snapshot() ? from.snapshot() : from.pvc(), volume, source);
  }

  private static boolean names(DataSource named, Source.Stored source) {
    DataSource.Source from = named.getSpec().source();
    return is(source.snapshot() ? from.snapshot() : from.pvc(), named, source);
  }

  private static boolean isBeingTaken(VolumeSnapshot snapshot, Source.Stored source) {
    return !source.snapshot()
        && !snapshot.ready()
        && !Meta.deleting(snapshot)
        && source.key().name().equals(snapshot.getSpec().source().persistentVolumeClaimName());
  }

  private static boolean is(
      @Nullable NamespacedName name, HasMetadata holder, Source.Stored source) {
    return name != null && name.from(Meta.namespace(holder)).equals(source.key());
  }
}
