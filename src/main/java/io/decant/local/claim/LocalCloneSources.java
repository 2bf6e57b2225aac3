package io.decant.local.claim;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.local.snapshot.SnapshotHandle;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.Quantities;
import io.decant.provision.Agents;
import io.decant.provision.LocalVolume;
import io.decant.provision.Reasons;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;

/** Reads a claim's data source, and decides whether it may be cloned now. */
@ApplicationScoped
public class LocalCloneSources {
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final ClaimMounts mounts;
  private final Agents agents;
  private final UnfilledClaims unfilled;

  @Inject
  LocalCloneSources(
      Caches caches,
      CustomResourceCaches resources,
      ClaimMounts mounts,
      Agents agents,
      UnfilledClaims unfilled) {
    this.caches = caches;
    this.resources = resources;
    this.mounts = mounts;
    this.agents = agents;
    this.unfilled = unfilled;
  }

  /** The storage to clone. */
  LocalVolume resolve(ProvisioningRequest request, DataSourceName source) {
    if (!source.key().namespace().equals(Meta.namespace(request.claim()))) {
      throw Reasons.invalid("A dataSource must be in the claim's own namespace.");
    }
    LocalVolume storage =
        source.snapshot() ? ofSnapshot(request, source) : ofClaim(request, source);
    if (storage.spec().bytes() > request.bytes()) {
      throw Reasons.invalid(
          "The claim asks for %s, but its source has %s: ask for at least that."
              .formatted(
                  Quantities.text(request.bytes()), Quantities.text(storage.spec().bytes())));
    }
    return storage;
  }

  private LocalVolume ofClaim(ProvisioningRequest request, DataSourceName name) {
    PersistentVolumeClaim source =
        caches
            .claims()
            .get(name.key())
            .filter(found -> Claims.bound(found) && !Meta.deleting(found))
            .orElseThrow(() -> absent(name));
    PersistentVolume volume =
        caches
            .volumeOf(source)
            .filter(found -> Claims.reservedFor(found, source))
            .orElseThrow(() -> absent(name));
    boolean compatible =
        request.byCsiDriver()
            ? Meta.is(volume, LocalVolume.PLUGIN, CsiDriver.PLUGIN)
            : Meta.text(Claims.className(source))
                .equals(Meta.text(Claims.className(request.claim())));
    if (!LocalVolume.isOurs(volume) || !compatible) {
      throw Reasons.invalid(name.describe() + " is of another storage class.");
    }
    requireMode(request, name, Claims.block(source));
    LocalVolume storage = LocalVolume.of(volume);
    if (!agents.inventory().isPublished(storage)) {
      throw notReady(name, "is not available on node " + storage.node());
    }
    return storage;
  }

  /** One that is being deleted still serves: Kubernetes keeps it while a claim waits for it. */
  private LocalVolume ofSnapshot(ProvisioningRequest request, DataSourceName name) {
    if (!request.byCsiDriver()) {
      throw Reasons.invalid(
          "Only a class of the driver " + CsiDriver.NAME + " restores snapshots.");
    }
    VolumeSnapshot snapshot = resources.snapshots().get(name.key()).orElseThrow(() -> absent(name));
    // Only the content, which no tenant can write, shows whose snapshot it is.
    VolumeSnapshotContent content =
        resources
            .snapshotContents()
            .get(snapshot.status().boundVolumeSnapshotContentName())
            .filter(found -> found.isBoundTo(snapshot) && found.ready())
            .orElseThrow(() -> notReady(name, "is not ready to use"));
    SnapshotHandle handle =
        SnapshotHandle.of(content)
            .orElseThrow(() -> Reasons.invalid(name.describe() + " is of another driver."));
    LocalVolume storage =
        handle
            .storageIn(agents.inventory())
            .orElseThrow(() -> notReady(name, "is not available on node " + handle.node()));
    // The node's kernel must never mount a filesystem that a tenant wrote byte by byte.
    requireMode(request, name, storage.spec().fsType().isEmpty());
    return storage;
  }

  private static void requireMode(ProvisioningRequest request, DataSourceName name, boolean block) {
    if (block != Claims.block(request.claim())) {
      throw Reasons.invalid(name.describe() + " has another volume mode.");
    }
  }

  /** Waits while the source may change, and drops a copy that such a change may have torn. */
  void requireAtRest(DataSourceName source, LocalVolume target) {
    if (source.snapshot()) {
      return;
    }
    if (caches.claims().get(source.key()).filter(unfilled::includes).isPresent()) {
      throw notReady(source, "has not been filled");
    }
    Optional<String> writer = mounts.writer(source.key());
    if (writer.isEmpty()) {
      return;
    }
    if (!agents.inventory().holdings(target.spec().name()).isEmpty()) {
      Halt.unlessDone(agents.send(target.node(), new AgentCommand.Abandon(target.spec())));
    }
    throw Reason.CLONE_SOURCE_IN_USE.halt(
        "Pod " + writer.get() + " can write to the source claim " + source.key().name() + ".");
  }

  private static Halt absent(DataSourceName source) {
    return notReady(source, "does not exist or is not bound");
  }

  private static Halt notReady(DataSourceName source, String cause) {
    // Its volume and its storage arrive without any change to the claim.
    return new Halt(
        Reason.CLONE_WITHOUT_SOURCE.outcome(
            source.describe() + " " + cause + ".", Duration.ofSeconds(2)));
  }
}
