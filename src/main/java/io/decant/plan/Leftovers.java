package io.decant.plan;

import io.decant.api.Meta;
import io.decant.api.VolumeSnapshotContent;
import io.decant.cluster.Caches;
import io.decant.cluster.Changed;
import io.decant.cluster.Patch;
import io.decant.cluster.Resources;
import io.decant.cluster.Writes;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reconciler;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Frees the storage of temporaries in classes that retain it. This goes by the volume alone, since
 * a provisioner may deliver it after the temporary, its owner and their namespace are gone.
 */
@ApplicationScoped
public class Leftovers implements Reconciler {
  private static final Pattern TEMPORARY =
      Pattern.compile(
          "(prime|tmp-pvc|tmp-source-pvc|tmp-snapshot)-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final WorkQueue queue;
  private final Caches caches;
  private final Resources resources;
  private final Writes writes;

  @Inject
  Leftovers(WorkQueue queue, Caches caches, Resources resources, Writes writes) {
    this.queue = queue;
    this.caches = caches;
    this.resources = resources;
    this.writes = writes;
  }

  static Patch reclaim(PersistentVolume volume) {
    return new Patch()
        .change(
            volume.getSpec().getPersistentVolumeReclaimPolicy(),
            "Delete",
            "spec",
            "persistentVolumeReclaimPolicy");
  }

  void onVolume(@Observes @Changed PersistentVolume volume) {
    if (abandoned(volume)) {
      queue.add(this, Meta.key(volume));
    }
  }

  void onContent(@Observes @Changed VolumeSnapshotContent content) {
    if (temporary(content)) {
      queue.add(this, Meta.key(content));
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    caches
        .volumes()
        .get(key)
        .filter(Leftovers::abandoned)
        .ifPresent(volume -> writes.patch(volume, reclaim(volume)));
    resources
        .snapshotContents()
        .get(key)
        .filter(Leftovers::temporary)
        .ifPresent(
            content ->
                writes.patch(
                    content,
                    new Patch()
                        .change(
                            content.getSpec().deletionPolicy(),
                            "Delete",
                            "spec",
                            "deletionPolicy")));
    return Outcome.done();
  }

  private static boolean abandoned(PersistentVolume volume) {
    return volume.getStatus() != null
        && "Released".equals(volume.getStatus().getPhase())
        && madeForTemporary(volume, volume.getSpec().getClaimRef());
  }

  private static boolean temporary(VolumeSnapshotContent content) {
    return content.getSpec().source().volumeHandle() != null
        && madeForTemporary(content, content.getSpec().volumeSnapshotRef());
  }

  /** Storage made on demand is named after its user's UID; storage that existed before is not. */
  private static boolean madeForTemporary(HasMetadata storage, @Nullable ObjectReference user) {
    return user != null
        && user.getUid() != null
        && TEMPORARY.matcher(String.valueOf(user.getName())).matches()
        && Meta.name(storage).endsWith(user.getUid());
  }
}
