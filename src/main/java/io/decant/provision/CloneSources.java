package io.decant.provision;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.cluster.Caches;
import io.decant.cluster.Mounts;
import io.decant.protocol.AgentCommand;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;

/** Reads a claim's data source, and decides whether it may be cloned now. */
@ApplicationScoped
public class CloneSources {
  private static final String CLAIM = "PersistentVolumeClaim";

  private final Caches caches;
  private final Mounts mounts;
  private final Agents agents;

  @Inject
  CloneSources(Caches caches, Mounts mounts, Agents agents) {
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
  LocalVolume resolve(Order order) {
    PersistentVolumeClaim claim = order.claim();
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
    if (storage.spec().bytes() > order.bytes()) {
      throw Reasons.invalid(
          "The claim asks for %s, but its source has %s."
              .formatted(Sizes.exact(order.bytes()), Sizes.exact(storage.spec().bytes())));
    }
    if (!agents.isPublished(storage)) {
      throw notReady(key, "is not available on node " + storage.node());
    }
    return storage;
  }

  /** Waits while the source may change, and drops a copy that such a change may have torn. */
  void requireAtRest(Order order, LocalVolume target) {
    Key source = named(order.claim()).orElseThrow();
    if (caches.claims().get(source).filter(CloneSources::isBeingFilled).isPresent()) {
      throw notReady(source, "has not been filled");
    }
    Optional<String> writer = mounts.writer(source);
    if (writer.isEmpty()) {
      return;
    }
    if (!agents.holdings(target.spec().name()).isEmpty()) {
      Reasons.require(agents.send(target.node(), new AgentCommand.Abandon(target.spec())));
    }
    throw Halt.waiting(
        "CloneSourceInUse",
        "Pod " + writer.get() + " can write to the source claim " + source.name() + ".");
  }

  private static boolean isBeingFilled(PersistentVolumeClaim claim) {
    return Meta.has(claim, Annotations.STATE) && !Meta.is(claim, Annotations.STATE, "Succeeded");
  }

  private static Halt absent(Key source) {
    return notReady(source, "does not exist or is not bound");
  }

  private static Halt notReady(Key source, String cause) {
    String message = "The source claim " + source.name() + " " + cause + ".";
    // Its volume and its storage arrive without any change to the claim.
    return new Halt(new Outcome.Waiting("CloneWithoutSource", message, Duration.ofSeconds(2)));
  }
}
