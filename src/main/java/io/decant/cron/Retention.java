package io.decant.cron;

import io.decant.api.DataImportCron;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.transfer.model.Source;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Deletes the imports that a DataImportCron is done with. */
@ApplicationScoped
class Retention {
  private static final long KEPT_BY_DEFAULT = 3;

  /** A clone that read the DataSource just before it moved has this long to show itself. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  private final CustomResourceCaches resources;
  private final CronOwnership ownership;
  private final ImportUsers users;
  private final LiveReader live;
  private final Writes writes;
  private final EventRecorder events;

  @Inject
  Retention(
      CustomResourceCaches resources,
      CronOwnership ownership,
      ImportUsers users,
      LiveReader live,
      Writes writes,
      EventRecorder events) {
    this.resources = resources;
    this.ownership = ownership;
    this.users = users;
    this.live = live;
    this.writes = writes;
    this.events = events;
  }

  /** Removes unfinished imports of any version but this one. */
  void abandonAllBut(CronPass pass, Key wanted) {
    own(pass.cron())
        .filter(
            object ->
                !Meta.key(object).equals(wanted)
                    && object instanceof DataVolume volume
                    && !volume.succeeded())
        .forEach(object -> remove(pass, object));
  }

  /** For when the DataSource names {@code current}. */
  void collect(CronPass pass, Source.Stored current) {
    Optional<Instant> settled =
        pass.lastMove().map(moved -> moved.plus(GRACE)).filter(pass.now()::isBefore);
    if (settled.isPresent()) {
      pass.wakeAt(settled.get());
      return;
    }
    DataImportCron.Spec spec = pass.cron().getSpec();
    long kept =
        "Never".equals(spec.garbageCollect())
            ? Long.MAX_VALUE
            : Objects.requireNonNullElse(spec.importsToKeep(), KEPT_BY_DEFAULT);
    List<HasMetadata> own = own(pass.cron()).toList();
    List<Key> outdated =
        own.stream()
            .sorted(Comparator.<HasMetadata, Instant>comparing(Meta::created).reversed())
            .map(Meta::key)
            .distinct()
            .filter(key -> !key.equals(current.key()))
            .skip(Math.max(0, kept - 1))
            .toList();
    for (HasMetadata object : own) {
      boolean snapshotted =
          object instanceof DataVolume
              && resources
                  .snapshots()
                  .get(Meta.key(object))
                  .filter(snapshot -> snapshot.ready() && own.contains(snapshot))
                  .isPresent();
      if (snapshotted || outdated.contains(Meta.key(object))) {
        remove(pass, object);
      }
    }
  }

  private void remove(CronPass pass, HasMetadata object) {
    var source = new Source.Stored(object instanceof VolumeSnapshot, Meta.key(object));
    Optional<HasMetadata> reader = users.of(source);
    if (reader.isPresent()) {
      pass.view().follow(reader.get().getKind(), Meta.key(reader.get()));
      pass.wakeAt(pass.now().plusSeconds(60));
      events.normal(
          pass.cron(),
          "ImportInUse",
          "The outdated "
              + source.describe()
              + " stays while a "
              + reader.get().getKind()
              + " uses it.");
      return;
    }
    live.confirm(pass.cron());
    writes.delete(object);
    events.normal(
        pass.cron(),
        "ImportDeleted",
        "Deleted " + object.getKind() + " " + Meta.name(object) + ".");
  }

  private Stream<HasMetadata> own(DataImportCron cron) {
    String namespace = Meta.namespace(cron);
    return Stream.<HasMetadata>concat(
            resources.dataVolumes().list(namespace).stream(),
            resources.snapshots().list(namespace).stream())
        .filter(object -> !Meta.deleting(object) && ownership.made(cron, object));
  }
}
