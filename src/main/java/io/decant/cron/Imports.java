package io.decant.cron;

import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataImportCron;
import io.decant.api.DataVolume;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.api.VolumeSnapshot;
import io.decant.cluster.Caches;
import io.decant.cluster.Live;
import io.decant.cluster.Resources;
import io.decant.cluster.Watch;
import io.decant.cluster.Writes;
import io.decant.plan.Origin;
import io.decant.plan.Sources;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.storage.Profiles;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.Set;

/**
 * Takes the import of one version to its end: a DataVolume, then a snapshot if the profile says so.
 */
@ApplicationScoped
class Imports {
  static final String PROGRESSING = "ImportProgressing";
  private static final Set<String> FAULTS = Set.of("Error", "ChecksumError", "ImagePullFailed");

  private final Resources resources;
  private final Caches caches;
  private final Sources sources;
  private final Profiles profiles;
  private final Belongings belongings;
  private final Live live;
  private final Writes writes;

  @Inject
  Imports(
      Resources resources,
      Caches caches,
      Sources sources,
      Profiles profiles,
      Belongings belongings,
      Live live,
      Writes writes) {
    this.resources = resources;
    this.caches = caches;
    this.sources = sources;
    this.profiles = profiles;
    this.belongings = belongings;
    this.live = live;
    this.writes = writes;
  }

  /**
   * A sound import is finished first, so that a source which changes faster still gets somewhere.
   */
  Optional<Digest> next(Round round) {
    return round
        .importing()
        .filter(
            digest ->
                round
                    .view()
                    .get(resources.dataVolumes(), digest.importOf(round.cron()))
                    .filter(volume -> !faulty(volume))
                    .isPresent())
        .or(round::desired);
  }

  /** Halts until the version can be cloned. */
  Origin.Stored complete(Round round, Digest digest) {
    Key key = digest.importOf(round.cron());
    if (find(round, resources.snapshots(), key).isEmpty()) {
      PersistentVolumeClaim claim = filledClaim(round, digest, key);
      boolean snapshots =
          resources
              .profiles()
              .get(Claims.className(claim))
              .map(StorageProfile::getStatus)
              .filter(profile -> "snapshot".equals(profile.dataImportCronSourceFormat()))
              .isPresent();
      round.view().follow("StorageProfile", Key.cluster(String.valueOf(Claims.className(claim))));
      if (!snapshots) {
        return Origin.Stored.claim(key);
      }
      takeSnapshot(round, claim);
    }
    VolumeSnapshot snapshot =
        sources
            .snapshot(key, round.view())
            .orElseThrow(() -> progressing("Snapshot " + key.name() + " is being taken."));
    Optional<String> cause = sources.notReady(snapshot, round.view());
    if (cause.isPresent()) {
      throw progressing("Snapshot " + key.name() + " " + cause.get() + ".");
    }
    return Origin.Stored.snapshot(key);
  }

  private PersistentVolumeClaim filledClaim(Round round, Digest digest, Key key) {
    DataImportCron cron = round.cron();
    Optional<DataVolume> found = find(round, resources.dataVolumes(), key);
    Optional<PersistentVolumeClaim> claim = find(round, caches.claims(), key);
    if (found.isEmpty() && claim.isPresent() && Meta.controller(claim.get()).isEmpty()) {
      return sources.readyClaim(Origin.Stored.claim(key), round.view());
    }
    if (found.isEmpty()) {
      live.confirm(cron);
      writes.create(new Template(cron).dataVolume(digest, belongings.metadata(cron, key.name())));
      throw scheduled("DataVolume " + key.name() + " is new.");
    }
    DataVolume volume = found.get();
    boolean polledSince = round.lastPoll().filter(Meta.created(volume)::isBefore).isPresent();
    boolean lost =
        volume.succeeded()
            && claim.isEmpty()
            && live.get(PersistentVolumeClaim.class, key).isEmpty();
    if ((lost || (volume.failed() && polledSince)) && belongings.made(cron, volume)) {
      live.confirm(cron);
      writes.delete(volume);
      throw scheduled("DataVolume " + key.name() + " is being made again.");
    }
    if (!volume.succeeded()) {
      Optional<Condition> running = running(volume);
      String detail =
          "DataVolume " + key.name() + ": " + running.map(Condition::message).orElse("It is new.");
      if (faulty(volume)) {
        throw Halt.retry("ImportFailed", detail);
      }
      throw running.filter(Condition::holds).isPresent()
          ? progressing("DataVolume " + key.name() + " is being filled.")
          : scheduled(detail);
    }
    return sources.readyClaim(Origin.Stored.claim(key), round.view());
  }

  private void takeSnapshot(Round round, PersistentVolumeClaim claim) {
    String driver = caches.volumeOf(claim).map(Claims::driver).orElse("");
    String snapshotClass =
        profiles
            .snapshotClass(driver, Claims.className(claim))
            .orElseThrow(
                () ->
                    Halt.retry(
                        "NoVolumeSnapshotClass",
                        "StorageProfile "
                            + Claims.className(claim)
                            + " asks for snapshots, but no VolumeSnapshotClass serves "
                            + driver
                            + "."));
    var snapshot = new VolumeSnapshot();
    snapshot.setMetadata(belongings.metadata(round.cron(), Meta.name(claim)));
    Labels.instanceHints(claim).forEach(snapshot.getMetadata().getLabels()::putIfAbsent);
    snapshot.setSpec(
        new VolumeSnapshot.Spec(new VolumeSnapshot.Source(Meta.name(claim)), snapshotClass));
    live.confirm(round.cron());
    writes.create(snapshot);
  }

  /** Halts while the name belongs to something else, or to an import on its way out. */
  private static <T extends HasMetadata> Optional<T> find(Round round, Watch<T> watch, Key key) {
    Optional<T> found = round.view().get(watch, key);
    if (found.isPresent() && !Belongings.labelled(round.cron(), found.get())) {
      throw Halt.retry(
          "NameTaken",
          found.get().getKind() + " " + key + " is in the way, and is not this DataImportCron's.");
    }
    if (found.filter(Meta::deleting).isPresent()) {
      throw scheduled(
          "Waiting for the earlier " + found.get().getKind() + " " + key.name() + " to go.");
    }
    return found;
  }

  private static boolean faulty(DataVolume volume) {
    return volume.failed()
        || running(volume).map(Condition::reason).filter(FAULTS::contains).isPresent();
  }

  private static Optional<Condition> running(DataVolume volume) {
    return Condition.find(volume.status().conditions(), "Running");
  }

  private static Halt scheduled(String message) {
    return Halt.waiting("ImportScheduled", message);
  }

  private static Halt progressing(String message) {
    return Halt.waiting(PROGRESSING, message);
  }
}
