package io.decant.kube.cache;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.api.VolumeSnapshotClass;
import io.decant.kube.Pods;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.storage.CSIDriver;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Remembers what each unfinished key has read, and wakes it on a change. Nothing is lost with this
 * memory: after a restart every key gets a pass, which reads again.
 */
@ApplicationScoped
public class CacheViews {
  static final String FREE_VOLUME = "FreePersistentVolume";
  static final String SOURCE_CLAIM = "SourcePersistentVolumeClaim";
  static final Key ANY = new Key("", "");
  private static final String CLAIM = PersistentVolumeClaim.class.getSimpleName();

  private record Topic(String kind, Key key) {}

  private record Reader(Reconciler reconciler, Key key) {}

  private final WorkQueue queue;
  private final Map<Topic, Set<Reader>> readers = new HashMap<>();
  private final Map<Reader, Set<Topic>> topics = new HashMap<>();

  @Inject
  CacheViews(WorkQueue queue) {
    this.queue = queue;
  }

  /** Until {@link #forget}, changes to classes and to the administrator's choices wake it too. */
  public synchronized CacheView of(Reconciler reconciler, Key key) {
    Reader reader = new Reader(reconciler, key);
    topics.computeIfAbsent(reader, _ -> new HashSet<>());
    return (kind, read) -> follow(reader, new Topic(kind, read));
  }

  public synchronized void forget(Reconciler reconciler, Key key) {
    Reader reader = new Reader(reconciler, key);
    for (Topic topic : Objects.requireNonNullElse(topics.remove(reader), Set.<Topic>of())) {
      readers.computeIfPresent(topic, (_, all) -> all.remove(reader) && all.isEmpty() ? null : all);
    }
  }

  /** For news of a claim that no watch brings. */
  public synchronized void wakeReadersOfClaim(Key claim) {
    wake(CLAIM, claim);
  }

  synchronized void onChange(@Observes @Changed HasMetadata object) {
    wake(object.getClass().getSimpleName(), Meta.key(object));
    switch (object) {
      case Pod pod -> Pods.claims(pod).forEach(claim -> wakeForMount(pod, claim));
      case PersistentVolume volume when volume.getSpec().getClaimRef() != null ->
          wake(CLAIM, key(volume.getSpec().getClaimRef()));
      case PersistentVolume _ -> wake(FREE_VOLUME, ANY);
      case Event event ->
          wake(String.valueOf(event.getInvolvedObject().getKind()), key(event.getInvolvedObject()));
      case StorageClass _,
          CSIDriver _,
          StorageProfile _,
          VolumeSnapshotClass _,
          Cdi _,
          CdiConfig _ ->
          topics.keySet().forEach(this::wake);
      default -> {}
    }
  }

  private synchronized void follow(Reader reader, Topic topic) {
    topics.computeIfAbsent(reader, _ -> new HashSet<>()).add(topic);
    readers.computeIfAbsent(topic, _ -> new HashSet<>()).add(reader);
  }

  private void wakeForMount(Pod pod, Key claim) {
    wake(new Topic(CLAIM, claim));
    if (Pods.canWrite(pod, claim.name())) {
      wake(new Topic(SOURCE_CLAIM, claim));
    }
  }

  private void wake(String kind, Key key) {
    wake(new Topic(kind, key));
    if (kind.equals(CLAIM)) {
      wake(new Topic(SOURCE_CLAIM, key));
    }
  }

  private void wake(Topic topic) {
    readers.getOrDefault(topic, Set.of()).forEach(this::wake);
  }

  private void wake(Reader reader) {
    queue.add(reader.reconciler(), reader.key());
  }

  private static Key key(ObjectReference reference) {
    return new Key(
        Objects.requireNonNullElse(reference.getNamespace(), ""),
        Objects.requireNonNullElse(reference.getName(), ""));
  }
}
