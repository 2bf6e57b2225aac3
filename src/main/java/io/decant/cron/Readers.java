package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.api.VolumeSnapshot;
import io.decant.cluster.Caches;
import io.decant.cluster.Mounts;
import io.decant.cluster.Resources;
import io.decant.plan.Completion;
import io.decant.plan.Origin;
import io.decant.plan.State;
import io.decant.reconcile.Key;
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
class Readers {
  private final Caches caches;
  private final Resources resources;
  private final Mounts mounts;

  @Inject
  Readers(Caches caches, Resources resources, Mounts mounts) {
    this.caches = caches;
    this.resources = resources;
    this.mounts = mounts;
  }

  Optional<HasMetadata> of(Origin.Stored source) {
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
        .<HasMetadata>flatMap(readers -> readers)
        .findFirst();
  }

  private static boolean clones(PersistentVolumeClaim claim, Origin.Stored source) {
    return Meta.is(claim, Annotations.SOURCE, source.describe())
        && !Completion.marked(claim)
        && !State.of(claim).equals(Optional.of(State.FAILED));
  }

  private static boolean isProvisionedFrom(PersistentVolumeClaim claim, Origin.Stored source) {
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

  private static boolean clones(DataVolume volume, Origin.Stored source) {
    DataVolume.Source from = volume.getSpec().source();
    return from != null
        && !volume.succeeded()
        && !volume.failed()
        && is(source.snapshot() ? from.snapshot() : from.pvc(), volume, source);
  }

  private static boolean names(DataSource named, Origin.Stored source) {
    DataSource.Source from = named.getSpec().source();
    return is(source.snapshot() ? from.snapshot() : from.pvc(), named, source);
  }

  private static boolean isBeingTaken(VolumeSnapshot snapshot, Origin.Stored source) {
    return !source.snapshot()
        && !snapshot.ready()
        && !Meta.deleting(snapshot)
        && source.key().name().equals(snapshot.getSpec().source().persistentVolumeClaimName());
  }

  private static boolean is(
      @Nullable NamespacedName name, HasMetadata holder, Origin.Stored source) {
    return name != null && name.from(Meta.namespace(holder)).equals(source.key());
  }
}
