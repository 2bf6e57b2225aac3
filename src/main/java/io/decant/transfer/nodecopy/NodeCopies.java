package io.decant.transfer.nodecopy;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.Strategy;
import io.decant.api.VolumeSnapshot;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.Writes;
import io.decant.local.claim.ClassParameters;
import io.decant.local.snapshot.SnapshotHandle;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.Job;
import io.decant.provision.AgentInventory;
import io.decant.provision.Agents;
import io.decant.provision.LocalSettings;
import io.decant.provision.LocalVolume;
import io.decant.provision.VolumeFingerprints;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.runtime.Digests;
import io.decant.runtime.Settings;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.plan.CloneSources;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds and makes node copies. A copy's name tells what it holds and where, so requests share it.
 */
@ApplicationScoped
public class NodeCopies {
  /**
   * A source as it is now.
   *
   * @param claim the one that the data stems from, if that still has its size
   */
  private record Origin(
      String uid,
      LocalVolume storage,
      String fingerprint,
      boolean block,
      Optional<PersistentVolumeClaim> claim) {}

  private final Caches caches;
  private final CustomResourceCaches resources;
  private final CloneSources sources;
  private final NodeCopySenders senders;
  private final AgentInventory inventory;
  private final VolumeFingerprints fingerprints;
  private final KeyRingStore keys;
  private final Writes writes;
  private final Settings settings;
  private final double overcommit;

  @Inject
  NodeCopies(
      Caches caches,
      CustomResourceCaches resources,
      CloneSources sources,
      NodeCopySenders senders,
      AgentInventory inventory,
      VolumeFingerprints fingerprints,
      KeyRingStore keys,
      Writes writes,
      Settings settings,
      LocalSettings local) {
    this.caches = caches;
    this.resources = resources;
    this.sources = sources;
    this.senders = senders;
    this.inventory = inventory;
    this.fingerprints = fingerprints;
    this.keys = keys;
    this.writes = writes;
    this.settings = settings;
    this.overcommit = local.overcommit();
  }

  public Stream<PersistentVolumeClaim> all() {
    return caches.claims().list(settings.namespace()).stream()
        .filter(claim -> settings.isNodeCopy(Meta.key(claim)));
  }

  /** Empty if it is gone or going. */
  public Optional<PersistentVolumeClaim> find(String name, CacheView view) {
    return view.source(caches.claims(), new Key(settings.namespace(), name))
        .filter(copy -> !Meta.deleting(copy) && NodeCopy.of(copy, keys.signer()).isPresent());
  }

  /** What the node copies in a pool take of it. */
  public long bytesIn(String node, String pool) {
    return all()
        .flatMap(copy -> caches.volumeOf(copy).filter(LocalVolume::isOurs).stream())
        .map(LocalVolume::of)
        .filter(storage -> storage.node().equals(node) && storage.spec().pool().equals(pool))
        .mapToLong(storage -> storage.spec().poolBytes())
        .sum();
  }

  /**
   * Halts until the copy exists, complete or not. Empty if none can be had, for want of room or of
   * a fingerprint.
   *
   * @param beforeUse is given the copy's name first
   */
  public Optional<PersistentVolumeClaim> obtain(
      NodeCopyRequest asked, CacheView view, Consumer<String> beforeUse) {
    Origin origin = origin(asked, view).orElse(null);
    if (origin == null) {
      return Optional.empty();
    }
    String prefix = Claims.NODE_COPY_PREFIX + contentDigest(asked, origin) + "-";
    String name = prefix + Digests.of(asked.node()).substring(0, 12);
    Optional<PersistentVolumeClaim> found = find(name, view);
    if (found.isEmpty() && !hasRoom(asked, origin)) {
      return Optional.empty();
    }
    beforeUse.accept(name);
    if (found.isPresent()) {
      return found;
    }
    String sender = senders.choose(name, prefix, all());
    var copy =
        new NodeCopy(
            asked.origin(),
            origin.uid(),
            origin.fingerprint(),
            Meta.text(sender).orElse(null),
            asked.inAdvance());
    return Optional.of(
        writes
            .create(draft(new Key(settings.namespace(), name), copy, asked, origin))
            .orElseThrow(
                () ->
                    new Halt(
                        Reason.WAITING_FOR_VOLUME.outcome(
                            "Waiting for the source's copy on node " + asked.node() + "."))));
  }

  private Optional<Origin> origin(NodeCopyRequest asked, CacheView view) {
    if (!asked.origin().snapshot()) {
      PersistentVolumeClaim claim = sources.quietClaim(asked.origin(), view);
      return caches
          .volumeOf(claim)
          .filter(LocalVolume::isOurs)
          .map(LocalVolume::of)
          .flatMap(
              storage ->
                  fingerprints
                      .takenAfter(asked.since(), storage)
                      .map(
                          text ->
                              new Origin(
                                  Meta.uid(claim),
                                  storage,
                                  text,
                                  Claims.block(claim),
                                  Optional.of(claim))));
    }
    VolumeSnapshot snapshot = sources.readySnapshot(asked.origin(), view);
    // A snapshot never changes. Only its content, which no tenant can write, shows whose it is.
    return resources
        .snapshotContents()
        .get(snapshot.status().boundVolumeSnapshotContentName())
        .filter(content -> content.isBoundTo(snapshot))
        .flatMap(SnapshotHandle::of)
        .map(
            handle ->
                handle.storageIn(inventory).orElseThrow(() -> Agents.untilItAnswers(handle.node())))
        .map(
            storage ->
                new Origin(
                    Meta.uid(snapshot),
                    storage,
                    "",
                    sources.block(snapshot, view).orElse(storage.spec().fsType().isEmpty()),
                    sources
                        .takenFrom(snapshot)
                        .filter(claim -> Claims.capacityBytes(claim) == storage.spec().bytes())));
  }

  private static String contentDigest(NodeCopyRequest asked, Origin origin) {
    StorageClass storageClass = asked.storageClass();
    return Digests.of(
        origin.uid(),
        origin.storage().spec().name(),
        origin.storage().spec().bytes(),
        origin.fingerprint(),
        // The CSI driver clones across its classes, and the other provisioner does not.
        storageClass.getProvisioner().equals(CsiDriver.NAME)
            ? ClassParameters.of(storageClass)
            : Meta.name(storageClass),
        asked.request().content(),
        asked.keepsOwners() && !origin.block());
  }

  /** For the copy and one clone of it, with nothing deleted for them. */
  private boolean hasRoom(NodeCopyRequest asked, Origin origin) {
    if (!inventory.answers(asked.node())) {
      throw Agents.untilItAnswers(asked.node());
    }
    return inventory
        .pool(asked.node(), ClassParameters.of(asked.storageClass()).pool())
        .filter(pool -> pool.room(overcommit) / 2 >= origin.storage().spec().poolBytes())
        .isPresent();
  }

  private PersistentVolumeClaim draft(
      Key key, NodeCopy copy, NodeCopyRequest asked, Origin origin) {
    Map<String, String> annotations = new HashMap<>();
    annotations.put(Annotations.COPY_OF, copy.annotation(key, keys.signer()));
    annotations.put(Annotations.REQUESTED_BY, Meta.key(asked.requester()).toString());
    annotations.put(Annotations.SELECTED_NODE, asked.node());
    annotations.put(Annotations.CLONE_TYPE, Strategy.COPY.text());
    annotations.put(Annotations.PRESERVE_OWNERSHIP, String.valueOf(asked.keepsOwners()));
    if (asked.request().content() == Job.Content.ARCHIVE) {
      annotations.put(Annotations.CONTENT_TYPE, "archive");
    }
    Meta.text(asked.request().priorityClass())
        .ifPresent(name -> annotations.put(Annotations.PRIORITY_CLASS, name));
    // By these a clone knows whether its disk must grow.
    origin
        .claim()
        .flatMap(claim -> Meta.annotation(claim, Annotations.DISK_BYTES))
        .ifPresent(bytes -> annotations.put(Annotations.DISK_BYTES, bytes));
    long bytes = origin.claim().map(Claims::requestedBytes).orElse(origin.storage().spec().bytes());
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(key.namespace())
        .withName(key.name())
        .addToLabels(Labels.COMMON)
        .addToLabels(Labels.COMPONENT, "node-copy")
        .addToLabels(Labels.NO_BACKUP, "true")
        .addToLabels(Labels.FILLING_UP_ALERT, "disabled")
        .withAnnotations(annotations)
        .endMetadata()
        .withNewSpec()
        .withAccessModes("ReadWriteOnce")
        .withVolumeMode(origin.block() ? Claims.BLOCK : Claims.FILESYSTEM)
        .withStorageClassName(Meta.name(asked.storageClass()))
        // No such object exists. Naming it keeps the claim unbound until it is filled.
        .withNewDataSourceRef("decant.io", "NodeCopy", key.name(), null)
        .withNewResources()
        .addToRequests("storage", Sizes.quantity(bytes))
        .endResources()
        .endSpec()
        .build();
  }
}
