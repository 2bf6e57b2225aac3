package io.decant.provision;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.cluster.Changed;
import io.decant.cluster.Events;
import io.decant.cluster.Starting;
import io.decant.cluster.Writes;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reconciler;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Keeps the storage behind each of our PersistentVolumes as that object says it should be. */
@ApplicationScoped
public class VolumeReconciler implements Reconciler {
  private final Caches caches;
  private final WorkQueue queue;
  private final Writes writes;
  private final Events events;
  private final Plugins plugins;
  private final Agents agents;
  private final AnnotationProtocol protocol;
  private final Reclamation reclamation;
  private final Expansion expansion;
  private final Function<String, List<PersistentVolume>> onNode;

  /** Expansions that wait for room. */
  private final Set<Key> cramped = ConcurrentHashMap.newKeySet();

  @Inject
  VolumeReconciler(
      Caches caches,
      WorkQueue queue,
      Writes writes,
      Events events,
      Plugins plugins,
      Agents agents,
      AnnotationProtocol protocol,
      Reclamation reclamation,
      Expansion expansion) {
    this.caches = caches;
    this.queue = queue;
    this.writes = writes;
    this.events = events;
    this.plugins = plugins;
    this.agents = agents;
    this.protocol = protocol;
    this.reclamation = reclamation;
    this.expansion = expansion;
    onNode =
        caches
            .volumes()
            .index(volume -> Meta.annotation(volume, LocalVolume.NODE).stream().toList());
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  void volumeChanged(@Observes @Changed PersistentVolume volume) {
    if (LocalVolume.isOurs(volume)) {
      queue.add(this, Meta.key(volume));
    }
  }

  void claimChanged(@Observes @Changed PersistentVolumeClaim claim) {
    caches.volumeOf(claim).ifPresent(this::volumeChanged);
  }

  void surveyed(@Observes Agents.Surveyed event) {
    onNode.apply(event.node()).forEach(this::volumeChanged);
  }

  void roomFreed(@Observes Agents.RoomFreed event) {
    cramped.forEach(volume -> queue.add(this, volume));
  }

  @Override
  public Outcome reconcile(Key key) {
    cramped.remove(key);
    Optional<PersistentVolume> found = caches.volumes().get(key).filter(LocalVolume::isOurs);
    if (found.isEmpty()) {
      agents.holdings(key.name()).forEach(held -> agents.surveySoon(held.node()));
      return Outcome.done();
    }
    PersistentVolume volume = found.get();
    try {
      Outcome outcome = reclamation.review(volume).orElseGet(() -> keep(volume));
      if (Reasons.is(outcome, VolumePlugin.NO_ROOM)) {
        cramped.add(key);
      }
      return outcome;
    } catch (Halt halt) {
      events.warning(volume, halt.outcome().reason(), halt.outcome().message());
      return halt.outcome();
    }
  }

  private Outcome keep(PersistentVolume read) {
    LocalVolume storage = LocalVolume.of(read);
    VolumePlugin plugin = plugins.of(storage);
    // One that was restored from a backup may have lost it.
    PersistentVolume volume =
        Meta.deleting(read) ? read : writes.addFinalizer(read, Order.FINALIZER);
    boolean awaitsStorage = AnnotationProtocol.awaitsStorage(volume);
    Outcome outcome = awaitsStorage ? plugin.provision(storage) : Outcome.done();
    if (outcome.isDone()) {
      outcome = plugin.publish(storage);
    }
    Optional<PersistentVolumeClaim> claim =
        LocalVolume.claimOf(volume)
            .flatMap(caches.claims()::get)
            .filter(named -> Claims.reservedFor(volume, named));
    if (outcome instanceof Outcome.Explained trouble) {
      if (!Reasons.is(trouble, Reasons.BUSY) && !Reasons.is(trouble, Reasons.NO_AGENT)) {
        events.warning(volume, trouble.reason(), trouble.message());
        claim.ifPresent(owner -> events.warning(owner, trouble.reason(), trouble.message()));
        if (awaitsStorage) {
          protocol.fail(volume, trouble.message());
        }
      }
      return trouble;
    }
    if (awaitsStorage) {
      protocol.complete(volume);
      return outcome;
    }
    return claim
        .filter(Claims::bound)
        .map(owner -> expansion.follow(volume, owner))
        .orElse(outcome);
  }
}
