package io.decant.cron;

import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataImportCron;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.api.VolumeSnapshot;
import io.decant.config.StorageProfiles;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.cache.Watch;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.move.handover.VolumeHolds;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Source;
import io.decant.transfer.plan.CloneSources;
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
class CronImports {

  private static final Set<String> FAULTS = Set.of("Error", "ChecksumError", "ImagePullFailed");

  private final CustomResourceCaches resources;
  private final Caches caches;
  private final CloneSources sources;
  private final StorageProfiles profiles;
  private final CronOwnership ownership;
  private final VolumeHolds holds;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  CronImports(
      CustomResourceCaches resources,
      Caches caches,
      CloneSources sources,
      StorageProfiles profiles,
      CronOwnership ownership,
      VolumeHolds holds,
      LiveReader live,
      Writes writes) {
    this.resources = resources;
    this.caches = caches;
    this.sources = sources;
    this.profiles = profiles;
    this.ownership = ownership;
    this.holds = holds;
    this.live = live;
    this.writes = writes;
  }

  /**
   * A sound import is finished first, so that a source which changes faster still gets somewhere.
   */
  Optional<SourceDigest> next(CronPass pass) {
    return pass.importing()
        .filter(
            digest ->
                pass.view()
                    .get(resources.dataVolumes(), digest.importOf(pass.cron()))
                    .filter(volume -> !faulty(volume))
                    .isPresent())
        .or(pass::desired);
  }

  /** Halts until the version can be cloned. */
  Source.Stored complete(CronPass pass, SourceDigest digest) {
    Key key = digest.importOf(pass.cron());
    if (find(pass, resources.snapshots(), key).isEmpty()) {
      PersistentVolumeClaim claim = filledClaim(pass, digest, key);
      boolean snapshots =
          resources
              .profiles()
              .get(Claims.className(claim))
              .map(StorageProfile::getStatus)
              .filter(profile -> "snapshot".equals(profile.dataImportCronSourceFormat()))
              .isPresent();
      pass.view().follow("StorageProfile", Key.cluster(String.valueOf(Claims.className(claim))));
      if (!snapshots) {
        return Source.Stored.claim(key);
      }
      takeSnapshot(pass, claim);
    }
    VolumeSnapshot snapshot =
        sources
            .snapshot(key, pass.view())
            .orElseThrow(() -> progressing("Snapshot " + key.name() + " is being taken."));
    Optional<String> cause = sources.notReady(snapshot, pass.view());
    if (cause.isPresent()) {
      throw progressing("Snapshot " + key.name() + " " + cause.get() + ".");
    }
    return Source.Stored.snapshot(key);
  }

  private PersistentVolumeClaim filledClaim(CronPass pass, SourceDigest digest, Key key) {
    DataImportCron cron = pass.cron();
    Optional<DataVolume> found = find(pass, resources.dataVolumes(), key);
    Optional<PersistentVolumeClaim> claim = find(pass, caches.claims(), key);
    if (found.isEmpty() && claim.isPresent() && Meta.controller(claim.get()).isEmpty()) {
      return sources.readyClaim(Source.Stored.claim(key), pass.view());
    }
    if (found.isEmpty()) {
      live.confirm(cron);
      writes.create(
          new ImportTemplate(cron).dataVolume(digest, ownership.metadata(cron, key.name())));
      throw scheduled("DataVolume " + key.name() + " is new.");
    }
    DataVolume volume = found.get();
    boolean polledSince = pass.lastPoll().filter(Meta.created(volume)::isBefore).isPresent();
    boolean lost =
        volume.succeeded()
            && claim.isEmpty()
            && !holds.reserves(key)
            && live.get(PersistentVolumeClaim.class, key).isEmpty();
    // Its grant was Decant's own, so nobody else would renew it.
    boolean unauthorized =
        Condition.find(volume.status().conditions(), "Ready")
            .filter(ready -> Reason.UNAUTHORIZED.text().equals(ready.reason()))
            .isPresent();
    if ((lost || unauthorized || (volume.failed() && polledSince))
        && ownership.made(cron, volume)) {
      live.confirm(cron);
      writes.delete(volume);
      throw scheduled("DataVolume " + key.name() + " is being made again.");
    }
    if (!volume.succeeded()) {
      Optional<Condition> running = running(volume);
      String detail =
          "DataVolume " + key.name() + ": " + running.map(Condition::message).orElse("It is new.");
      if (faulty(volume)) {
        throw Reason.IMPORT_FAILED.halt(detail);
      }
      throw running.filter(Condition::holds).isPresent()
          ? progressing("DataVolume " + key.name() + " is being filled.")
          : scheduled(detail);
    }
    return sources.readyClaim(Source.Stored.claim(key), pass.view());
  }

  private void takeSnapshot(CronPass pass, PersistentVolumeClaim claim) {
    String driver = caches.volumeOf(claim).map(Claims::driver).orElse("");
    String snapshotClass =
        profiles
            .snapshotClass(driver, Claims.className(claim))
            .orElseThrow(
                () ->
                    Reason.NO_VOLUME_SNAPSHOT_CLASS.halt(
                        "StorageProfile "
                            + Claims.className(claim)
                            + " asks for snapshots, but no VolumeSnapshotClass serves "
                            + driver
                            + "."));
    var snapshot = new VolumeSnapshot();
    snapshot.setMetadata(ownership.metadata(pass.cron(), Meta.name(claim)));
    Labels.ofImage(claim).forEach(snapshot.getMetadata().getLabels()::putIfAbsent);
    snapshot.setSpec(
        new VolumeSnapshot.Spec(VolumeSnapshot.Source.claim(Meta.name(claim)), snapshotClass));
    live.confirm(pass.cron());
    writes.create(snapshot);
  }

  /** Halts while the name belongs to something else, or to an import on its way out. */
  private static <T extends HasMetadata> Optional<T> find(CronPass pass, Watch<T> watch, Key key) {
    Optional<T> found = pass.view().get(watch, key);
    if (found.isPresent() && !CronOwnership.labelled(pass.cron(), found.get())) {
      throw Reason.NAME_TAKEN.halt(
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
    return Reason.IMPORT_SCHEDULED.halt(message);
  }

  private static Halt progressing(String message) {
    return Reason.IMPORT_PROGRESSING.halt(message);
  }
}
