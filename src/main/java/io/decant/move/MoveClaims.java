package io.decant.move;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.Strategy;
import io.decant.api.VolumeMove;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.runtime.Settings;
import io.decant.runtime.Stale;
import io.decant.runtime.Starting;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.plan.ClaimPlacement;
import io.decant.transfer.request.MoveAdapter;
import io.decant.transfer.status.TransferRecords;
import io.decant.transfer.temporary.RetainedVolumeReclaimer;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The claims through which a move copies. They live in Decant's namespace, where no tenant can edit
 * them, no quota counts them, and a worker may keep the owners of files.
 */
@ApplicationScoped
public class MoveClaims {
  /** What a claim is for. */
  enum Role {
    /** A clone of the user's claim, made through a snapshot while that is in use. */
    SNAPSHOT,
    /** Bound to the user's volume, for the last copy. */
    SOURCE,
    /** Its volume becomes the user's. */
    TARGET
  }

  private final Caches caches;
  private final TransferRecords records;
  private final MoveAdapter adapter;
  private final ClaimPlacement placement;
  private final RetainedVolumeReclaimer reclaimer;
  private final Settings settings;
  private final LiveReader live;
  private final Writes writes;
  private final Function<String, List<PersistentVolumeClaim>> byMove;

  @Inject
  MoveClaims(
      Caches caches,
      TransferRecords records,
      MoveAdapter adapter,
      ClaimPlacement placement,
      RetainedVolumeReclaimer reclaimer,
      Settings settings,
      LiveReader live,
      Writes writes) {
    this.caches = caches;
    this.records = records;
    this.adapter = adapter;
    this.placement = placement;
    this.reclaimer = reclaimer;
    this.settings = settings;
    this.live = live;
    this.writes = writes;
    byMove = caches.claims().index(claim -> moveOf(claim).map(Key::toString).stream().toList());
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  Optional<Key> moveOf(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.REQUESTED_BY)
        .filter(_ -> settings.isMoveClaim(Meta.key(claim)))
        .map(Key::parse);
  }

  Key key(String moveUid, Role role) {
    return new Key(
        settings.namespace(),
        Claims.MOVE_PREFIX + moveUid + "-" + role.name().toLowerCase(Locale.ROOT));
  }

  Optional<PersistentVolumeClaim> find(VolumeMove move, Role role) {
    return caches.claims().get(key(Meta.uid(move), role));
  }

  /** Whether the move has its room on the new node. */
  public boolean hasNewVolume(VolumeMove move) {
    return find(move, Role.TARGET).filter(Claims::bound).isPresent();
  }

  /** Empty unless the claim has been asked for a copy. */
  Optional<TransferRecord> record(PersistentVolumeClaim claim) {
    return records.of(claim, CacheView.UNTRACKED);
  }

  /** Whether its copy is complete, and its workers are gone. */
  boolean isFilled(PersistentVolumeClaim claim) {
    return record(claim).filter(TransferRecord::succeeded).isPresent()
        && TransferKind.finalizerOn(claim).isEmpty();
  }

  boolean copies(PersistentVolumeClaim target, PersistentVolumeClaim source) {
    return adapter.sourceOf(target).equals(Optional.of(Meta.key(source)));
  }

  /** If the target is filled already, only what differs is sent. */
  void copy(PersistentVolumeClaim source, PersistentVolumeClaim target) {
    Map<String, @Nullable String> annotations = new HashMap<>(TransferRecords.withoutRecord());
    annotations.putAll(adapter.asking(Meta.key(target), Meta.key(source)));
    annotations.put(Annotations.REPLACE, String.valueOf(isFilled(target)));
    writes.annotate(target, annotations);
  }

  PersistentVolumeClaim createTarget(
      VolumeMove move, PersistentVolumeClaim claim, PersistentVolume volume) {
    PersistentVolumeClaim target =
        draft(
            move,
            Role.TARGET,
            claim,
            volume,
            Math.max(Claims.requestedBytes(claim), Claims.capacityBytes(claim)));
    Map<String, String> annotations = target.getMetadata().getAnnotations();
    annotations.put(
        Annotations.PREALLOCATION_REQUESTED,
        String.valueOf(Meta.flag(claim, Annotations.PREALLOCATED)));
    move.node()
        .or(() -> placement.home(claim))
        .ifPresent(node -> annotations.put(Annotations.SELECTED_NODE, node));
    move.className()
        .filter(name -> !name.equals(Claims.className(claim)))
        .ifPresent(
            name -> {
              target.getSpec().setStorageClassName(name);
              target.getSpec().setVolumeAttributesClassName(null);
            });
    return create(move, target);
  }

  /** Whether it was made for another volume than the claim has now, or for a smaller one. */
  static boolean isOutdated(
      PersistentVolumeClaim target, PersistentVolumeClaim claim, PersistentVolume volume) {
    return Meta.deleting(target)
        || Claims.lost(target)
        || !Meta.is(target, Annotations.SOURCE_VOLUME, Meta.name(volume))
        || Claims.requestedBytes(target)
            < Math.max(Claims.requestedBytes(claim), Claims.capacityBytes(claim));
  }

  PersistentVolumeClaim createSnapshot(
      VolumeMove move, PersistentVolumeClaim claim, PersistentVolume volume) {
    PersistentVolumeClaim clone =
        draft(move, Role.SNAPSHOT, claim, volume, Claims.capacityBytes(claim));
    Map<String, String> annotations = clone.getMetadata().getAnnotations();
    annotations.putAll(adapter.asking(Meta.key(clone), Meta.key(claim)));
    annotations.put(Annotations.CLONE_TYPE, Strategy.SNAPSHOT.text());
    annotations.put(Annotations.CLONE_IN_USE, "true");
    // Naming a populator keeps the claim unbound until it is filled.
    clone
        .getSpec()
        .setDataSourceRef(
            new TypedObjectReference(VolumeMove.GROUP, move.getKind(), Meta.name(move), null));
    return create(move, clone);
  }

  void createSource(VolumeMove move, PersistentVolumeClaim claim, PersistentVolume volume) {
    PersistentVolumeClaim source =
        draft(move, Role.SOURCE, claim, volume, Sizes.storage(volume.getSpec().getCapacity()));
    source.getSpec().setVolumeName(Meta.name(volume));
    create(move, source);
  }

  /**
   * Deletes the claims of every move of this name but {@code kept}, and says whether any are left.
   */
  boolean discardAll(Key move, Optional<VolumeMove> kept) {
    List<PersistentVolumeClaim> unwanted =
        byMove.apply(move.toString()).stream()
            .filter(
                claim ->
                    kept.filter(active -> Meta.name(claim).contains(Meta.uid(active))).isEmpty())
            .toList();
    unwanted.forEach(this::discard);
    return !unwanted.isEmpty();
  }

  /** The storage that was made for it goes too, in a class that retains its own as well. */
  void discard(PersistentVolumeClaim claim) {
    if (!Meta.deleting(claim)
        && !Meta.is(
            claim, Annotations.SOURCE_VOLUME, String.valueOf(claim.getSpec().getVolumeName()))) {
      reclaimer.register(claim);
    }
    writes.delete(claim);
  }

  private PersistentVolumeClaim create(VolumeMove move, PersistentVolumeClaim claim) {
    live.confirm(move);
    return writes.create(claim).orElseThrow(() -> new Stale(Meta.key(claim) + " exists already."));
  }

  private PersistentVolumeClaim draft(
      VolumeMove move,
      Role role,
      PersistentVolumeClaim claim,
      PersistentVolume volume,
      long bytes) {
    Key key = key(Meta.uid(move), role);
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(key.namespace())
        .withName(key.name())
        .addToLabels(Labels.COMMON)
        .addToLabels(Labels.COMPONENT, "move")
        .addToLabels(Labels.NO_BACKUP, "true")
        .addToLabels(Labels.FILLING_UP_ALERT, "disabled")
        .addToAnnotations(Annotations.REQUESTED_BY, Meta.key(move).toString())
        .addToAnnotations(Annotations.SOURCE_VOLUME, Meta.name(volume))
        .addToAnnotations(Annotations.BIND_IMMEDIATELY, "true")
        .addToAnnotations(Annotations.PERMISSIVE_CLONE, "true")
        .addToAnnotations(Annotations.PRESERVE_OWNERSHIP, "true")
        .addToAnnotations(
            Annotations.CONTENT_TYPE,
            Meta.is(claim, Annotations.CONTENT_TYPE, "archive") ? "archive" : "kubevirt")
        .endMetadata()
        .withNewSpec()
        .withAccessModes(claim.getSpec().getAccessModes())
        .withVolumeMode(claim.getSpec().getVolumeMode())
        .withStorageClassName(
            Objects.requireNonNullElse(volume.getSpec().getStorageClassName(), ""))
        .withVolumeAttributesClassName(volume.getSpec().getVolumeAttributesClassName())
        .withNewResources()
        .addToRequests("storage", Sizes.quantity(bytes))
        .endResources()
        .endSpec()
        .build();
  }
}
