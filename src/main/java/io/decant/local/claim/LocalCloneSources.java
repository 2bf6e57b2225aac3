package io.decant.local.claim;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.ClaimMounts;
import io.decant.protocol.AgentCommand;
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
  private static final String CLAIM = "PersistentVolumeClaim";

  private final Caches caches;
  private final ClaimMounts mounts;
  private final Agents agents;

  private final UnfilledClaims unfilled;

  @Inject
  LocalCloneSources(Caches caches, ClaimMounts mounts, Agents agents, UnfilledClaims unfilled) {
    this.unfilled = unfilled;
    this.caches = caches;
    this.mounts = mounts;
    this.agents = agents;
  }

  /** The API server copies {@code dataSource} into {@code dataSourceRef}. */
  static Optional<Key> named(PersistentVolumeClaim claim) {
    return Optional.ofNullable(claim.getSpec().getDataSourceRef())
        .filter(
            source -> source.getKind().equals(CLAIM) && Meta.text(source.getApiGroup()).isEmpty())
        .map(
            source ->
                new Key(
                    Meta.text(source.getNamespace()).orElse(Meta.namespace(claim)),
                    source.getName()));
  }

  static boolean namesPopulator(PersistentVolumeClaim claim) {
    return claim.getSpec().getDataSourceRef() != null && named(claim).isEmpty();
  }

  /** The storage to clone. */
  LocalVolume resolve(ProvisioningRequest request) {
    PersistentVolumeClaim claim = request.claim();
    Key key = named(claim).orElseThrow();
    if (!key.namespace().equals(Meta.namespace(claim))) {
      throw Reasons.invalid("A dataSource must be in the claim's own namespace.");
    }
    PersistentVolumeClaim source =
        caches
            .claims()
            .get(key)
            .filter(found -> Claims.bound(found) && !Meta.deleting(found))
            .orElseThrow(() -> absent(key));
    PersistentVolume volume =
        caches
            .volumeOf(source)
            .filter(found -> Claims.reservedFor(found, source))
            .orElseThrow(() -> absent(key));
    if (!LocalVolume.isOurs(volume)
        || !Meta.text(Claims.className(source)).equals(Meta.text(Claims.className(claim)))) {
      throw Reasons.invalid("The source claim " + key.name() + " is of another storage class.");
    }
    if (Claims.block(source) != Claims.block(claim)) {
      throw Reasons.invalid("The source claim " + key.name() + " has another volume mode.");
    }
    LocalVolume storage = LocalVolume.of(volume);
    if (storage.spec().bytes() > request.bytes()) {
      throw Reasons.invalid(
          "The claim asks for %s, but its source has %s: ask for at least that."
              .formatted(
                  Quantities.text(request.bytes()), Quantities.text(storage.spec().bytes())));
    }
    if (!agents.inventory().isPublished(storage)) {
      throw notReady(key, "is not available on node " + storage.node());
    }
    return storage;
  }

  /** Waits while the source may change, and drops a copy that such a change may have torn. */
  void requireAtRest(ProvisioningRequest request, LocalVolume target) {
    Key source = named(request.claim()).orElseThrow();
    if (caches.claims().get(source).filter(unfilled::includes).isPresent()) {
      throw notReady(source, "has not been filled");
    }
    Optional<String> writer = mounts.writer(source);
    if (writer.isEmpty()) {
      return;
    }
    if (!agents.inventory().holdings(target.spec().name()).isEmpty()) {
      Halt.unlessDone(agents.send(target.node(), new AgentCommand.Abandon(target.spec())));
    }
    throw Reason.CLONE_SOURCE_IN_USE.halt(
        "Pod " + writer.get() + " can write to the source claim " + source.name() + ".");
  }

  private static Halt absent(Key source) {
    return notReady(source, "does not exist or is not bound");
  }

  private static Halt notReady(Key source, String cause) {
    String message = "The source claim " + source.name() + " " + cause + ".";
    // Its volume and its storage arrive without any change to the claim.
    return new Halt(Reason.CLONE_WITHOUT_SOURCE.outcome(message, Duration.ofSeconds(2)));
  }
}
