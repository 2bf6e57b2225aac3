package io.decant.local.snapshot;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.cache.Watch;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.Agents;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Does for the VolumeSnapshotContents of Decant's driver what a snapshotter sidecar would. */
@ApplicationScoped
public class SnapshotContentReconciler implements Reconciler {
  private final Watch<VolumeSnapshotContent> contents;
  private final WorkQueue queue;
  private final CacheViews views;
  private final Writes writes;
  private final SnapshotTaker taker;
  private final SnapshotReclaimer reclaimer;

  /** Those that wait for a node, or for room. */
  private final Set<Key> waiting = ConcurrentHashMap.newKeySet();

  @Inject
  SnapshotContentReconciler(
      CustomResourceCaches resources,
      WorkQueue queue,
      CacheViews views,
      Writes writes,
      SnapshotTaker taker,
      SnapshotReclaimer reclaimer) {
    this.contents = resources.snapshotContents();
    this.queue = queue;
    this.views = views;
    this.writes = writes;
    this.taker = taker;
    this.reclaimer = reclaimer;
  }

  void contentChanged(@Observes @Changed VolumeSnapshotContent content) {
    if (content.getSpec().driver().equals(CsiDriver.NAME)) {
      queue.add(this, Meta.key(content));
    }
  }

  void surveyed(@Observes Agents.Surveyed event) {
    waiting.forEach(key -> queue.add(this, key));
  }

  void roomFreed(@Observes Agents.RoomFreed event) {
    waiting.forEach(key -> queue.add(this, key));
  }

  @Override
  public Outcome reconcile(Key key) {
    waiting.add(key);
    Outcome outcome =
        contents
            .get(key)
            .filter(content -> content.getSpec().driver().equals(CsiDriver.NAME))
            .map(content -> serve(content, views.of(this, key)))
            .orElse(Outcome.done());
    if (outcome.isDone()) {
      waiting.remove(key);
      views.forget(this, key);
    }
    return outcome;
  }

  private Outcome serve(VolumeSnapshotContent read, CacheView view) {
    if (Meta.deleting(read)) {
      return reclaimer.release(read, view);
    }
    if (read.ready()) {
      return Outcome.done();
    }
    VolumeSnapshotContent content = read;
    try {
      content = writes.patch(content, taker.preparation(content));
      VolumeSpec taken = taker.take(content, view);
      Instant at = Instant.parse(Objects.requireNonNull(taken.tags().get(VolumeSpec.TAKEN_AT_TAG)));
      setStatus(
          content,
          new VolumeSnapshotContent.Status(
              SnapshotHandle.of(content).orElseThrow().text(),
              Instant.EPOCH.until(at, ChronoUnit.NANOS),
              taken.bytes(),
              true,
              null));
      return Outcome.done();
    } catch (Halt halt) {
      if (!halt.outcome().is(Reason.NODE_IS_WORKING)) {
        // The snapshot controller shows this on the user's VolumeSnapshot.
        var fault = new VolumeSnapshot.Fault(Remedies.appendTo(halt.outcome()));
        setStatus(content, new VolumeSnapshotContent.Status(null, null, null, false, fault));
      }
      return halt.outcome();
    }
  }

  private void setStatus(VolumeSnapshotContent content, VolumeSnapshotContent.Status status) {
    writes.patchStatus(content, new Patch().change(content.getStatus(), status, "status"));
  }
}
