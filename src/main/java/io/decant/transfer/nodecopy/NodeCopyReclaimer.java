package io.decant.transfer.nodecopy;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.write.Writes;
import io.decant.provision.Agents;
import io.decant.provision.VolumeFingerprints;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Settings;
import io.decant.runtime.WorkQueue;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Deletes the node copies that no clone will use any more, and those whose room is needed. */
@ApplicationScoped
public class NodeCopyReclaimer implements Reconciler {
  private final WorkQueue queue;
  private final Caches caches;
  private final CacheViews views;
  private final CloneSources sources;
  private final TransferRecords records;
  private final ClaimMounts mounts;
  private final NodeCopies copies;
  private final NodeCopySenders senders;
  private final VolumeFingerprints fingerprints;
  private final KeyRingStore keys;
  private final Settings settings;
  private final Writes writes;
  private final NodeCopyUsers users;
  private final Set<Key> inTheWay = ConcurrentHashMap.newKeySet();

  @Inject
  NodeCopyReclaimer(
      WorkQueue queue,
      Caches caches,
      CacheViews views,
      CloneSources sources,
      TransferRecords records,
      ClaimMounts mounts,
      NodeCopies copies,
      NodeCopySenders senders,
      VolumeFingerprints fingerprints,
      KeyRingStore keys,
      Settings settings,
      Writes writes,
      NodeCopyUsers users) {
    this.queue = queue;
    this.caches = caches;
    this.views = views;
    this.sources = sources;
    this.records = records;
    this.mounts = mounts;
    this.copies = copies;
    this.senders = senders;
    this.fingerprints = fingerprints;
    this.keys = keys;
    this.settings = settings;
    this.writes = writes;
    this.users = users;
  }

  void claimChanged(@Observes @Changed PersistentVolumeClaim claim) {
    if (settings.isNodeCopy(Meta.key(claim))) {
      queue.add(this, Meta.key(claim));
    }
  }

  void fingerprintRenewed(@Observes VolumeFingerprints.Renewed event) {
    copies.all().forEach(this::claimChanged);
  }

  /** The oldest that no clone waits for goes first. */
  void roomWanted(@Observes Agents.RoomWanted event) {
    List<PersistentVolumeClaim> present =
        event.nodeCopies().stream()
            .flatMap(key -> caches.claims().get(key).stream())
            .filter(copy -> !Meta.deleting(copy))
            .toList();
    if (present.size() == event.nodeCopies().size()) {
      present.stream()
          .min(
              Comparator.<PersistentVolumeClaim, Boolean>comparing(copy -> user(copy).isPresent())
                  .thenComparing(Meta::created)
                  .thenComparing(Meta::name))
          .filter(copy -> inTheWay.add(Meta.key(copy)))
          .ifPresent(this::claimChanged);
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    views.forget(this, key);
    boolean roomWanted = inTheWay.remove(key);
    caches
        .claims()
        .get(key)
        .filter(claim -> Meta.has(claim, Annotations.COPY_OF) && !Meta.deleting(claim))
        .filter(claim -> roomWanted || !isUseful(claim, views.of(this, key)))
        .ifPresent(writes::delete);
    return Outcome.done();
  }

  private boolean isUseful(PersistentVolumeClaim claim, CacheView view) {
    NodeCopy copy = NodeCopy.of(claim, keys.signer()).orElse(null);
    if (copy == null || Claims.lost(claim) || node(claim, view).isEmpty()) {
      return false;
    }
    boolean complete = !records.includes(claim);
    if (Claims.volumeName(claim).isEmpty() && !canBeFinished(copy, view)) {
      return false;
    }
    // A clone that has settled on it needs no more than a state from after its own request.
    Optional<PersistentVolumeClaim> user = user(claim);
    user.ifPresent(clone -> view.follow(clone.getKind(), Meta.key(clone)));
    return user.isPresent() || ((complete || copy.inAdvance()) && mayEqualOrigin(copy, view));
  }

  private boolean canBeFinished(NodeCopy copy, CacheView view) {
    String peer = copy.peer();
    return peer == null
        ? origin(copy, view).isPresent()
        : copies
            .find(peer, view)
            .filter(sender -> node(sender, view).isPresent() && senders.canSend(sender))
            .isPresent();
  }

  private boolean mayEqualOrigin(NodeCopy copy, CacheView view) {
    HasMetadata origin = origin(copy, view).filter(found -> !Meta.deleting(found)).orElse(null);
    if (!(origin instanceof PersistentVolumeClaim claim)) {
      return origin != null;
    }
    return mounts.writer(Meta.key(claim)).isEmpty()
        && Claims.volumeName(claim)
            .flatMap(fingerprints::known)
            .map(copy.fingerprint()::equals)
            .orElse(true);
  }

  private Optional<? extends HasMetadata> origin(NodeCopy copy, CacheView view) {
    return sources
        .find(copy.origin(), view)
        .filter(found -> Meta.uid(found).equals(copy.originUid()));
  }

  private Optional<Node> node(PersistentVolumeClaim copy, CacheView view) {
    return Claims.selectedNode(copy).flatMap(name -> view.get(caches.nodes(), Key.cluster(name)));
  }

  private Optional<PersistentVolumeClaim> user(PersistentVolumeClaim copy) {
    return users.of(copy).findAny();
  }
}
