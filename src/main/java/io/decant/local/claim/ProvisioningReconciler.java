package io.decant.local.claim;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.kube.ApiErrors;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Writes;
import io.decant.local.AnnotationProtocol;
import io.decant.local.BindingHold;
import io.decant.local.ProvisioningStatus;
import io.decant.local.plugin.Plugins;
import io.decant.provision.Agents;
import io.decant.provision.LocalVolume;
import io.decant.provision.Reasons;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Gives a claim its PersistentVolume. The storage is prepared first, where nothing can mount it, so
 * a claim is never Bound to something that does not fit or is half copied. {@link BindingHold} then
 * keeps it Pending until that storage can be mounted.
 */
@ApplicationScoped
public class ProvisioningReconciler implements Reconciler {
  private final Caches caches;
  private final WorkQueue queue;
  private final Writes writes;
  private final EventRecorder events;
  private final Plugins plugins;
  private final Agents agents;
  private final NodeSelection nodeSelection;
  private final GroupPlacement groups;
  private final AnnotationProtocol protocol;
  private final ProvisioningStatus status;

  /** The volume name of each claim that is ours and has no PersistentVolume yet. */
  private final Map<Key, String> pending = new ConcurrentHashMap<>();

  private final Function<String, List<PersistentVolumeClaim>> unboundOfClass;
  private final Function<String, List<PersistentVolumeClaim>> unboundClonesOf;

  @Inject
  ProvisioningReconciler(
      Caches caches,
      WorkQueue queue,
      Writes writes,
      EventRecorder events,
      Plugins plugins,
      Agents agents,
      NodeSelection nodeSelection,
      GroupPlacement groups,
      AnnotationProtocol protocol,
      ProvisioningStatus status) {
    this.status = status;
    this.caches = caches;
    this.queue = queue;
    this.writes = writes;
    this.events = events;
    this.plugins = plugins;
    this.agents = agents;
    this.nodeSelection = nodeSelection;
    this.groups = groups;
    this.protocol = protocol;
    unboundOfClass = indexUnbound(caches, claim -> Meta.text(Claims.className(claim)));
    unboundClonesOf =
        indexUnbound(
            caches, claim -> DataSourceName.of(claim).map(source -> source.key().toString()));
  }

  private static Function<String, List<PersistentVolumeClaim>> indexUnbound(
      Caches caches, Function<PersistentVolumeClaim, Optional<String>> value) {
    return caches
        .claims()
        .index(claim -> Claims.bound(claim) ? List.of() : value.apply(claim).stream().toList());
  }

  /** Observing makes the container create this bean, and so its indexes, in time. */
  void register(@Observes Starting event) {}

  void claimChanged(@Observes @Changed PersistentVolumeClaim claim) {
    queue.add(this, Meta.key(claim));
    wake(unboundClonesOf.apply(Meta.key(claim).toString()));
  }

  void volumeChanged(@Observes @Changed PersistentVolume volume) {
    if (LocalVolume.isOurs(volume)) {
      LocalVolume.claimOf(volume).ifPresent(claim -> queue.add(this, claim));
    }
  }

  void podChanged(@Observes @Changed Pod pod) {
    Pods.claims(pod).forEach(claim -> wake(unboundClonesOf.apply(claim.toString())));
  }

  void snapshotChanged(@Observes @Changed VolumeSnapshot snapshot) {
    wake(unboundClonesOf.apply(Meta.key(snapshot).toString()));
  }

  void driverRegistered(@Observes @Changed CSINode node) {
    wakePending();
  }

  void classChanged(@Observes @Changed StorageClass storageClass) {
    wake(unboundOfClass.apply(Meta.name(storageClass)));
  }

  void surveyed(@Observes Agents.Surveyed event) {
    wakePending();
  }

  void roomFreed(@Observes Agents.RoomFreed event) {
    wakePending();
  }

  private void wakePending() {
    pending.keySet().forEach(claim -> queue.add(this, claim));
  }

  private void wake(List<PersistentVolumeClaim> claims) {
    claims.forEach(claim -> queue.add(this, Meta.key(claim)));
  }

  @Override
  public Outcome reconcile(Key key) {
    Optional<PersistentVolumeClaim> found = caches.claims().get(key).filter(c -> !Meta.deleting(c));
    Optional<PersistentVolume> volume =
        found.flatMap(claim -> caches.volumes().get(LocalVolume.nameFor(claim)));
    if (found.isEmpty() || volume.isPresent() || !asksForVolume(found.get())) {
      forget(key, volume);
      // Until its claim is bound, a volume's own passes say what holds it up.
      if (volume.isEmpty() || Claims.volumeName(found.orElseThrow()).isPresent()) {
        status.clear(key);
      }
      volume.ifPresent(existing -> protocol.complete(found.orElseThrow(), existing));
      return Outcome.done();
    }
    PersistentVolumeClaim claim = found.get();
    pending.put(key, LocalVolume.nameFor(claim));
    try {
      // An owner alone does not group plain claims: an operator's replicas must stay apart.
      if (Meta.has(claim, Annotations.PLACEMENT_GROUP)) {
        claim = writes.annotate(claim, groups.choose(claim, Optional.empty()));
      }
      PersistentVolume prepared = nodeSelection.prepare(order(claim));
      status.clear(key);
      if (writes.create(prepared).isPresent()) {
        String node = LocalVolume.of(prepared).node();
        events.normal(
            claim,
            "ProvisioningSucceeded",
            "Made " + Meta.name(prepared) + " on node " + node + ".");
      }
      return Outcome.done();
    } catch (Halt halt) {
      status.report(claim, halt.outcome());
      return halt.outcome();
    } catch (KubernetesClientException refusal) {
      if (!ApiErrors.isStale(refusal)) {
        status.report(
            claim, Reason.PROVISIONING_FAILED.outcome(ApiErrors.explain(refusal).message()));
      }
      throw refusal;
    }
  }

  /** Storage that was prepared for the claim, and that its volume does not name, is swept. */
  private void forget(Key key, Optional<PersistentVolume> volume) {
    String name = pending.get(key);
    if (name != null && (volume.isPresent() || !agents.awaitsAnswerAbout(name))) {
      pending.remove(key);
      agents.inventory().holdings(name).stream()
          .filter(held -> volume.filter(held::isNamedBy).isEmpty())
          .forEach(held -> agents.surveySoon(held.node()));
    }
  }

  private boolean asksForVolume(PersistentVolumeClaim claim) {
    if (Claims.volumeName(claim).isPresent() || DataSourceName.awaitsPopulator(claim)) {
      return false;
    }
    boolean annotated = AnnotationProtocol.isAskedBy(claim);
    if (annotated && AnnotationProtocol.isCompleted(claim)) {
      return false;
    }
    if (Meta.text(Claims.className(claim)).isEmpty()) {
      return annotated;
    }
    return caches
        .classOf(claim)
        .filter(storageClass -> Claims.isLocal(storageClass.getProvisioner()))
        .filter(
            ours ->
                annotated
                    || !Claims.waitsForConsumer(ours)
                    || Claims.selectedNode(claim).isPresent())
        .isPresent();
  }

  private ProvisioningRequest order(PersistentVolumeClaim claim) {
    if (claim.getSpec().getSelector() != null) {
      throw Reasons.invalid("A claim with a selector gets an existing volume, never a new one.");
    }
    Optional<StorageClass> storageClass = caches.classOf(claim);
    ClassParameters parameters =
        storageClass
            .map(ClassParameters::of)
            .orElseGet(() -> ClassParameters.ofPlugin(plugins.forAnnotatedClaims()));
    var request =
        new ProvisioningRequest(
            claim,
            storageClass,
            parameters,
            plugins.choose(parameters.plugin(), Claims.block(claim)));
    checkAccessModes(request);
    return request;
  }

  private void checkAccessModes(ProvisioningRequest request) {
    List<String> modes = request.claim().getSpec().getAccessModes();
    String cause = "A local volume can be used on one node only, so ";
    if (request.byCsiDriver() && modes.stream().anyMatch(mode -> mode.endsWith("Many"))) {
      throw Reasons.invalid(cause + "its access mode must be ReadWriteOnce or ReadWriteOncePod.");
    }
    if (modes.contains("ReadWriteMany")) {
      events.warning(
          request.claim(),
          "SingleNodeVolume",
          cause + "despite ReadWriteMany all its pods run there, and a VM on it cannot migrate.");
    }
  }
}
