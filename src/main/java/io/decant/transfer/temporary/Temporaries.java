package io.decant.transfer.temporary;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.cache.Watch;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Settings;
import io.decant.runtime.Stale;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.Waits;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The pods, claims and snapshots that Decant makes for an owner. They may live in another
 * namespace, where an owner reference cannot reach, so each carries a signed seal. An object
 * without one is never used. It is deleted only if it has the name of a temporary and is controlled
 * by the owner, is a clone's in another namespace, or is older than the signing key.
 */
@ApplicationScoped
public class Temporaries {
  private static final Pattern NAME =
      Pattern.compile(
          "(?:prime|tmp-pvc|tmp-source-pvc|tmp-snapshot|importer(?:-prime)?|cdi-upload"
              + "|clone-(?:source|target)-pod|prep|size-detection|poll)-(.+)");

  /** The temporaries of a clone, which live beside its source. */
  private static final Pattern BESIDE_SOURCE = Pattern.compile("(tmp|clone|prep)-.*");

  private final KeyRingStore keys;
  private final Settings settings;
  private final Watch<PersistentVolumeClaim> claims;
  private final Writes writes;
  private final LiveReader live;
  private final RetainedVolumeReclaimer reclaimer;
  private final RecycledVolumes recycled;
  private final List<Function<String, ? extends List<? extends HasMetadata>>> byOwner;

  @Inject
  Temporaries(
      KeyRingStore keys,
      Settings settings,
      Writes writes,
      LiveReader live,
      RetainedVolumeReclaimer reclaimer,
      RecycledVolumes recycled,
      Caches caches,
      CustomResourceCaches resources) {
    this.keys = keys;
    this.settings = settings;
    this.claims = caches.claims();
    this.writes = writes;
    this.live = live;
    this.reclaimer = reclaimer;
    this.recycled = recycled;
    this.byOwner =
        List.of(indexed(caches.pods()), indexed(caches.claims()), indexed(resources.snapshots()));
  }

  /** The key of the owner that an object claims to have, if the owner is of this kind. */
  public static Optional<Key> ownerOf(HasMetadata object, Class<? extends HasMetadata> kind) {
    String prefix = HasMetadata.getKind(kind) + " ";
    return claimedOwner(object)
        .filter(owner -> owner.startsWith(prefix))
        .map(owner -> Key.parse(owner.substring(prefix.length())));
  }

  /** Whether it is named after an owner that it claims to have. A user's own claim never is. */
  public static boolean looksTemporary(HasMetadata object) {
    return controllerByName(object).isPresent()
        || Meta.label(object, Labels.OWNED_BY)
            .filter(uid -> isNamedFor(Meta.name(object), uid))
            .isPresent();
  }

  public static boolean madeFor(HasMetadata object, HasMetadata owner) {
    return Meta.label(object, Labels.OWNED_BY).equals(Optional.of(Meta.uid(owner)));
  }

  /** Everything that may be deleted for this owner, or for an earlier owner of its name. */
  public List<HasMetadata> of(HasMetadata owner) {
    // Other populators give their temporaries the same names and owner, for claims of their own.
    boolean ours =
        !(owner instanceof PersistentVolumeClaim) || TransferKind.finalizerOn(owner).isPresent();
    return Stream.concat(claiming(owner.getKind(), Meta.key(owner)), lookUp(Meta.uid(owner)))
        .filter(object -> wasSealed(object) || (ours && belongsUnsealed(object, owner)))
        .distinct()
        .toList();
  }

  /** Halts while the name belongs to any other object. */
  public <T extends HasMetadata> Optional<T> find(TemporaryOwner owner, Watch<T> watch, Key key) {
    T found = owner.view().get(watch, key).orElse(null);
    if (found == null) {
      return Optional.empty();
    }
    if (serves(found, owner)) {
      reclaimer.register(found);
      return Optional.of(found);
    }
    if (wasSealed(found) || belongsUnsealed(found, owner.object())) {
      throw new Halt(Waits.cleanup());
    }
    throw Reason.NAME_TAKEN.halt(
        found.getKind()
            + " "
            + key
            + " is in the way. Decant did not make it, and so leaves it alone.");
  }

  /** Seals and creates an object, once a live read shows the owner to be as the pass saw it. */
  public <T extends HasMetadata> T create(TemporaryOwner owner, T object) {
    live.confirm(owner.object());
    ObjectMeta metadata = object.getMetadata();
    metadata.getLabels().putAll(Labels.COMMON);
    metadata.getLabels().put(Labels.OWNED_BY, owner.uid());
    metadata.getLabels().put(Labels.NO_BACKUP, "true");
    metadata
        .getAnnotations()
        .put(Annotations.OWNER, owner.object().getKind() + " " + Meta.key(owner.object()));
    metadata
        .getAnnotations()
        .put(Annotations.REVISION, keys.signer().sign(revisionParts(object, owner)));
    metadata.getAnnotations().put(Annotations.SEAL, keys.signer().sign(sealedParts(object)));
    if (Meta.namespace(object).equals(Meta.namespace(owner.object()))) {
      metadata.setOwnerReferences(List.of(Meta.controlledBy(owner.object())));
    }
    try {
      return writes
          .create(object)
          .orElseThrow(() -> new Stale(Meta.key(object) + " exists already."));
    } catch (KubernetesClientException refusal) {
      if (ApiErrors.isStale(refusal)
          || Meta.namespace(object).equals(Meta.namespace(owner.object()))) {
        throw refusal;
      }
      Outcome.Explained why = ApiErrors.explain(refusal);
      throw Halt.retry(
          why.reason(),
          "In the source's namespace, " + Meta.namespace(object) + ": " + why.message());
    }
  }

  /** Lets an object that was made for another revision serve this one. */
  public void adopt(TemporaryOwner owner, HasMetadata object) {
    writes.annotate(
        object, Map.of(Annotations.REVISION, keys.signer().sign(revisionParts(object, owner))));
  }

  /** Deletes what was made for an earlier owner of this name, or for another revision. */
  public void discardOutdated(TemporaryOwner owner) {
    discard(owner.object(), object -> !serves(object, owner));
  }

  /** Deletes the owner's temporaries that match, once a live read agrees with the pass. */
  public void discard(HasMetadata owner, Predicate<HasMetadata> unwanted) {
    delete(of(owner).stream().filter(unwanted), () -> live.confirm(owner));
  }

  /** Deletes what is left of an owner that is gone. */
  public void discardOrphans(Class<? extends HasMetadata> kind, Key owner) {
    delete(
        claiming(HasMetadata.getKind(kind), owner).filter(this::wasSealed),
        () -> live.confirmAbsent(kind, owner));
  }

  public String requestingNamespace(HasMetadata object) {
    return requester(object).namespace();
  }

  /** A temporary's owner, or whoever asked for a node copy or a move, or else the object itself. */
  public Key requester(HasMetadata object) {
    Key owner =
        Meta.annotation(object, Annotations.OWNER)
            .filter(_ -> sealed(object))
            .map(text -> Key.parse(text.substring(text.indexOf(' ') + 1)))
            .orElse(Meta.key(object));
    return Optional.of(owner)
        .filter(claim -> settings.isNodeCopy(claim) || settings.isMoveClaim(claim))
        .flatMap(claims::get)
        .flatMap(copy -> Meta.annotation(copy, Annotations.REQUESTED_BY))
        .map(Key::parse)
        .orElse(owner);
  }

  public boolean sealed(HasMetadata object) {
    return signed(object, Annotations.SEAL, sealedParts(object));
  }

  /** Whether Decant made the object for this very owner and revision. */
  public boolean serves(HasMetadata object, TemporaryOwner owner) {
    return sealed(object) && signed(object, Annotations.REVISION, revisionParts(object, owner));
  }

  /** Where no owner reference reaches, the name is all that the namespace's tenant cannot edit. */
  private static boolean belongsUnsealed(HasMetadata object, HasMetadata owner) {
    return Meta.namespace(object).equals(Meta.namespace(owner))
        ? Meta.controls(owner, object)
        : cloneServedBy(object).equals(Optional.of(Meta.uid(owner)));
  }

  /** The UID in the name of a clone's temporary. */
  private static Optional<String> cloneServedBy(HasMetadata object) {
    Matcher parts = NAME.matcher(Meta.name(object));
    return parts.matches() && BESIDE_SOURCE.matcher(parts.group()).matches()
        ? Optional.of(parts.group(1))
        : Optional.empty();
  }

  /** Also if the key that would prove it has been lost. */
  private boolean wasSealed(HasMetadata object) {
    return sealed(object)
        || (Meta.has(object, Annotations.SEAL)
            && looksTemporary(object)
            && keys.predatesKey(object));
  }

  private void delete(Stream<HasMetadata> objects, Runnable confirm) {
    List<HasMetadata> toDelete = objects.filter(object -> !Meta.deleting(object)).toList();
    if (toDelete.isEmpty()) {
      return;
    }
    confirm.run();
    for (HasMetadata object : toDelete) {
      if (wasSealed(object)) {
        reclaimer.register(object);
        if (object instanceof PersistentVolumeClaim claim) {
          ownerOf(claim, PersistentVolumeClaim.class)
              .ifPresent(owner -> recycled.unbind(claim, owner));
        }
      }
      writes.delete(object);
    }
  }

  private Stream<HasMetadata> claiming(String kind, Key owner) {
    return lookUp(kind + " " + owner);
  }

  private Stream<HasMetadata> lookUp(String owner) {
    return byOwner.stream().flatMap(index -> index.apply(owner).stream());
  }

  private boolean signed(HasMetadata object, String annotation, Object[] parts) {
    return Meta.annotation(object, annotation)
        .filter(signature -> keys.signer().signed(signature, parts))
        .isPresent();
  }

  /**
   * A pod without a seal is cached without annotations, and must give the same answer either way.
   */
  private static Optional<String> claimedOwner(HasMetadata object) {
    return controllerByName(object)
        .map(owner -> owner.getKind() + " " + new Key(Meta.namespace(object), owner.getName()))
        .or(
            () ->
                Meta.annotation(object, Annotations.OWNER)
                    .filter(_ -> Meta.has(object, Annotations.SEAL)));
  }

  private static Optional<OwnerReference> controllerByName(HasMetadata object) {
    return Meta.controller(object)
        .filter(
            owner ->
                isNamedFor(Meta.name(object), owner.getUid())
                    || (object instanceof Pod
                        && Meta.name(object).equals("importer-" + owner.getName())));
  }

  static boolean isNamedFor(String name, String uid) {
    Matcher parts = NAME.matcher(name);
    return parts.matches() && parts.group(1).equals(uid);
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

  private static Object[] revisionParts(HasMetadata object, TemporaryOwner owner) {
    return new Object[] {
      "revision", object.getKind(), Meta.key(object), owner.uid(), owner.revision()
    };
  }

  private static <T extends HasMetadata> Function<String, List<T>> indexed(Watch<T> watch) {
    return watch.index(
        object ->
            Stream.concat(claimedOwner(object).stream(), cloneServedBy(object).stream()).toList());
  }
}
