package io.decant.cron;

import io.decant.api.DataImportCron;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.cluster.Events;
import io.decant.cluster.Live;
import io.decant.cluster.Resources;
import io.decant.cluster.Writes;
import io.decant.plan.Origin;
import io.decant.reconcile.Key;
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

  private final Resources resources;
  private final Belongings belongings;
  private final Readers readers;
  private final Live live;
  private final Writes writes;
  private final Events events;

  @Inject
  Retention(
      Resources resources,
      Belongings belongings,
      Readers readers,
      Live live,
      Writes writes,
      Events events) {
    this.resources = resources;
    this.belongings = belongings;
    this.readers = readers;
    this.live = live;
    this.writes = writes;
    this.events = events;
  }

  /** Removes unfinished imports of any version but this one. */
  void abandonAllBut(Round round, Key wanted) {
    own(round.cron())
        .filter(
            object ->
                !Meta.key(object).equals(wanted)
                    && object instanceof DataVolume volume
                    && !volume.succeeded())
        .forEach(object -> remove(round, object));
  }

  /** For when the DataSource names {@code current}. */
  void collect(Round round, Origin.Stored current) {
    Optional<Instant> settled =
        round.lastMove().map(moved -> moved.plus(GRACE)).filter(round.now()::isBefore);
    if (settled.isPresent()) {
      round.wakeAt(settled.get());
      return;
    }
    DataImportCron.Spec spec = round.cron().getSpec();
    long kept =
        "Never".equals(spec.garbageCollect())
            ? Long.MAX_VALUE
            : Objects.requireNonNullElse(spec.importsToKeep(), KEPT_BY_DEFAULT);
    List<HasMetadata> own = own(round.cron()).toList();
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
        remove(round, object);
      }
    }
  }

  private void remove(Round round, HasMetadata object) {
    var source = new Origin.Stored(object instanceof VolumeSnapshot, Meta.key(object));
    Optional<HasMetadata> reader = readers.of(source);
    if (reader.isPresent()) {
      round.view().follow(reader.get().getKind(), Meta.key(reader.get()));
      round.wakeAt(round.now().plusSeconds(60));
      events.normal(
          round.cron(),
          "ImportInUse",
          "The outdated "
              + source.describe()
              + " stays while a "
              + reader.get().getKind()
              + " uses it.");
      return;
    }
    live.confirm(round.cron());
    writes.delete(object);
    events.normal(
        round.cron(),
        "ImportDeleted",
        "Deleted " + object.getKind() + " " + Meta.name(object) + ".");
  }

  private Stream<HasMetadata> own(DataImportCron cron) {
    String namespace = Meta.namespace(cron);
    return Stream.<HasMetadata>concat(
            resources.dataVolumes().list(namespace).stream(),
            resources.snapshots().list(namespace).stream())
        .filter(object -> !Meta.deleting(object) && belongings.made(cron, object));
  }
}
