package io.decant.local.volume;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Writes;
import io.decant.local.AnnotationProtocol;
import io.decant.local.BindingHold;
import io.decant.local.ProvisioningStatus;
import io.decant.local.claim.ProvisioningRequest;
import io.decant.local.plugin.Plugins;
import io.decant.provision.Agents;
import io.decant.provision.LocalVolume;
import io.decant.provision.VolumePlugin;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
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
  private final EventRecorder events;
  private final Plugins plugins;
  private final Agents agents;
  private final AnnotationProtocol protocol;
  private final VolumeReclaimer reclaimer;
  private final VolumeExpander expander;
  private final ProvisioningStatus status;
  private final Function<String, List<PersistentVolume>> onNode;

  /** Expansions that wait for room. */
  private final Set<Key> cramped = ConcurrentHashMap.newKeySet();

  @Inject
  VolumeReconciler(
      Caches caches,
      WorkQueue queue,
      Writes writes,
      EventRecorder events,
      Plugins plugins,
      Agents agents,
      AnnotationProtocol protocol,
      VolumeReclaimer reclaimer,
      VolumeExpander expander,
      ProvisioningStatus status) {
    this.status = status;
    this.caches = caches;
    this.queue = queue;
    this.writes = writes;
    this.events = events;
    this.plugins = plugins;
    this.agents = agents;
    this.protocol = protocol;
    this.reclaimer = reclaimer;
    this.expander = expander;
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

  /** An expansion may be waiting for the volume's last pod to end. */
  void podChanged(@Observes @Changed Pod pod) {
    Pods.claims(pod).stream()
        .flatMap(key -> caches.claims().get(key).stream())
        .filter(claim -> Claims.requestedBytes(claim) > Claims.capacityBytes(claim))
        .forEach(this::claimChanged);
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
      agents.inventory().holdings(key.name()).forEach(held -> agents.surveySoon(held.node()));
      return Outcome.done();
    }
    PersistentVolume volume = found.get();
    try {
      Outcome outcome = reclaimer.review(volume).orElseGet(() -> keep(volume));
      if (outcome.is(Reason.INSUFFICIENT_CAPACITY)) {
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
        Meta.deleting(read) ? read : writes.addFinalizer(read, ProvisioningRequest.FINALIZER);
    boolean awaitsStorage = AnnotationProtocol.awaitsStorage(volume);
    Outcome outcome = awaitsStorage ? plugin.provision(storage) : Outcome.done();
    if (outcome.isDone()) {
      outcome = plugin.publish(storage);
    }
    Optional<PersistentVolumeClaim> claim =
        LocalVolume.claimOf(volume)
            .flatMap(caches.claims()::get)
            .filter(named -> Claims.reservedFor(volume, named));
    if (BindingHold.isOn(volume)) {
      return bindIfPublished(volume, claim, outcome);
    }
    if (outcome instanceof Outcome.Explained trouble) {
      if (!trouble.is(Reason.NODE_IS_WORKING) && !trouble.is(Reason.AGENT_UNAVAILABLE)) {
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
    return claim.filter(Claims::bound).map(owner -> expander.follow(volume, owner)).orElse(outcome);
  }

  private Outcome bindIfPublished(
      PersistentVolume volume, Optional<PersistentVolumeClaim> claim, Outcome publishing) {
    if (publishing instanceof Outcome.Explained trouble) {
      claim.ifPresent(owner -> status.report(owner, trouble));
    } else {
      writes.patch(volume, BindingHold.release(volume));
    }
    return publishing;
  }
}
