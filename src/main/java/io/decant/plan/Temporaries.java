package io.decant.plan;

import io.decant.access.Identity;
import io.decant.api.Annotations;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.cluster.Live;
import io.decant.cluster.Resources;
import io.decant.cluster.Stale;
import io.decant.cluster.Watch;
import io.decant.cluster.Writes;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The pods, claims and snapshots that Decant makes for an owner. They may live in another
 * namespace, where an owner reference cannot reach, so each carries a signed seal. An object
 * without one is never used or deleted, whatever its name and labels say.
 */
@ApplicationScoped
public class Temporaries {
  private final Identity identity;
  private final Writes writes;
  private final Live live;
  private final List<Function<String, ? extends List<? extends HasMetadata>>> byOwner;

  @Inject
  Temporaries(Identity identity, Writes writes, Live live, Caches caches, Resources resources) {
    this.identity = identity;
    this.writes = writes;
    this.live = live;
    this.byOwner =
        List.of(indexed(caches.pods()), indexed(caches.claims()), indexed(resources.snapshots()));
  }

  /** The key of the owner that an object claims to have, if the owner is of this kind. */
  public static Optional<Key> ownerOf(HasMetadata object, Class<? extends HasMetadata> kind) {
    String prefix = HasMetadata.getKind(kind) + " ";
    return Meta.annotation(object, Annotations.OWNER)
        .filter(owner -> owner.startsWith(prefix))
        .map(owner -> Key.parse(owner.substring(prefix.length())));
  }

  /** Everything made for an owner of this kind and name, earlier owners of the name included. */
  public List<HasMetadata> of(Class<? extends HasMetadata> kind, Key owner) {
    return byOwner.stream()
        .<HasMetadata>flatMap(
            index -> index.apply(HasMetadata.getKind(kind) + " " + owner).stream())
        .filter(this::sealed)
        .toList();
  }

  /** Halts while the name belongs to any other object. */
  public <T extends HasMetadata> Optional<T> find(Owner owner, Watch<T> watch, Key key) {
    Optional<T> found = owner.view().get(watch, key);
    if (found.isPresent() && !sealed(found.get())) {
      throw Halt.retry(
          "NameTaken",
          found.get().getKind()
              + " "
              + key
              + " is in the way. Decant did not make it, and so leaves it alone.");
    }
    if (found.isPresent() && !serves(found.get(), owner)) {
      throw new Halt(Waits.cleanup());
    }
    return found;
  }

  /** Seals and creates an object, once a live read shows the owner to be as the pass saw it. */
  public <T extends HasMetadata> T create(Owner owner, T object) {
    live.confirm(owner.object());
    ObjectMeta metadata = object.getMetadata();
    metadata.getLabels().putAll(Labels.COMMON);
    metadata.getLabels().put(Labels.OWNED_BY, owner.uid());
    metadata
        .getAnnotations()
        .put(Annotations.OWNER, owner.object().getKind() + " " + Meta.key(owner.object()));
    metadata.getAnnotations().put(Annotations.REVISION, owner.revision());
    metadata.getAnnotations().put(Annotations.SEAL, identity.signer().sign(sealedParts(object)));
    if (Meta.namespace(object).equals(Meta.namespace(owner.object()))) {
      metadata.setOwnerReferences(List.of(Meta.controlledBy(owner.object())));
    }
    return writes
        .create(object)
        .orElseThrow(() -> new Stale(Meta.key(object) + " exists already."));
  }

  /** Deletes what was made for an earlier owner of this name, or for another revision. */
  public void discardOutdated(Owner owner) {
    discard(owner.object(), object -> !serves(object, owner));
  }

  /** Deletes the owner's temporaries that match, once a live read agrees with the pass. */
  public void discard(HasMetadata owner, Predicate<HasMetadata> unwanted) {
    delete(
        of(owner.getClass(), Meta.key(owner)).stream().filter(unwanted), () -> live.confirm(owner));
  }

  /** Deletes what is left of an owner that is gone. */
  public void discardOrphans(Class<? extends HasMetadata> kind, Key owner) {
    delete(of(kind, owner).stream(), () -> live.confirmAbsent(kind, owner));
  }

  public boolean sealed(HasMetadata object) {
    return Meta.annotation(object, Annotations.SEAL)
        .filter(seal -> identity.signer().signed(seal, sealedParts(object)))
        .isPresent();
  }

  public static boolean madeFor(HasMetadata object, HasMetadata owner) {
    return Meta.label(object, Labels.OWNED_BY).equals(Optional.of(Meta.uid(owner)));
  }

  private void delete(Stream<HasMetadata> objects, Runnable confirm) {
    List<HasMetadata> doomed = objects.filter(object -> !Meta.deleting(object)).toList();
    if (!doomed.isEmpty()) {
      confirm.run();
      doomed.forEach(writes::delete);
    }
  }

  private static boolean serves(HasMetadata object, Owner owner) {
    return madeFor(object, owner.object())
        && Meta.is(object, Annotations.REVISION, owner.revision());
  }

  private static Object[] sealedParts(HasMetadata object) {
    return new Object[] {
      "seal",
      object.getKind(),
      Meta.key(object),
      Meta.label(object, Labels.OWNED_BY).orElse(""),
      Meta.annotation(object, Annotations.OWNER).orElse("")
    };
  }

  private static <T extends HasMetadata> Function<String, List<T>> indexed(Watch<T> watch) {
    // A pod without a seal is cached without annotations, and must index the same either way.
    return watch.index(
        object ->
            Meta.has(object, Annotations.SEAL)
                ? Meta.annotation(object, Annotations.OWNER).stream().toList()
                : List.of());
  }
}
