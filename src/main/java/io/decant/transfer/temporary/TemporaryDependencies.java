package io.decant.transfer.temporary;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.cache.Watch;
import io.decant.kube.write.LiveReader;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A worker vouches for the temporary claims that it mounts, and a temporary claim for the snapshot
 * that it was restored from. Each does so only for the very object that it was made beside.
 */
@ApplicationScoped
public class TemporaryDependencies {
  private record Dependency(Class<? extends HasMetadata> kind, Watch<?> watch, Key key) {}

  private final Temporaries temporaries;
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final LiveReader live;

  @Inject
  TemporaryDependencies(
      Temporaries temporaries, Caches caches, CustomResourceCaches resources, LiveReader live) {
    this.temporaries = temporaries;
    this.caches = caches;
    this.resources = resources;
    this.live = live;
  }

  /** Whether a temporary of this attempt has outlived one that it depends on. */
  public boolean broken(TemporaryOwner owner) {
    return temporaries.of(owner.object()).stream()
        .filter(dependent -> temporaries.serves(dependent, owner))
        .anyMatch(
            dependent ->
                of(dependent)
                    .filter(
                        dependency -> Temporaries.isNamedFor(dependency.key().name(), owner.uid()))
                    .anyMatch(dependency -> lost(dependency, dependent, owner)));
  }

  /** The cache of one kind may be ahead of another's, so only a live read shows a loss. */
  private boolean lost(Dependency dependency, HasMetadata dependent, TemporaryOwner owner) {
    Predicate<HasMetadata> intact =
        found ->
            temporaries.serves(found, owner)
                && !Meta.deleting(found)
                && !Meta.created(found).isAfter(Meta.created(dependent));
    return dependency.watch().get(dependency.key()).filter(intact).isEmpty()
        && live.get(dependency.kind(), dependency.key()).filter(intact).isEmpty();
  }

  private Stream<Dependency> of(HasMetadata dependent) {
    return switch (dependent) {
      case Pod pod ->
          Pods.claims(pod).stream()
              .map(key -> new Dependency(PersistentVolumeClaim.class, caches.claims(), key));
      case PersistentVolumeClaim claim ->
          Stream.ofNullable(claim.getSpec().getDataSource())
              .filter(source -> source.getKind().equals(resources.snapshots().kind()))
              .map(
                  source ->
                      new Dependency(
                          VolumeSnapshot.class,
                          resources.snapshots(),
                          new Key(Meta.namespace(claim), source.getName())));
      default -> Stream.empty();
    };
  }
}
