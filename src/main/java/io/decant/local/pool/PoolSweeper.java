package io.decant.local.pool;

import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshotContent;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.LiveReader;
import io.decant.local.snapshot.SnapshotHandle;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.Agents;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Compares each node's pools with the cluster. Storage that no PersistentVolume names is deleted if
 * it was never mountable, and otherwise set aside: an object that is missing proves nothing.
 */
@ApplicationScoped
public class PoolSweeper implements Reconciler {
  /** On a Node: the names of set-aside volumes that its administrator wants deleted. */
  public static final String DISCARD = "decant.io/discardVolumes";

  private static final Duration PERIOD = Duration.ofMinutes(1);

  private final Caches caches;
  private final WorkQueue queue;
  private final LiveReader live;
  private final EventRecorder events;
  private final Agents agents;
  private final Event<Agents.Surveyed> surveyed;
  private final Function<String, List<VolumeSnapshotContent>> contentsByHandle;

  @Inject
  PoolSweeper(
      Caches caches,
      CustomResourceCaches resources,
      WorkQueue queue,
      LiveReader live,
      EventRecorder events,
      Agents agents,
      Event<Agents.Surveyed> surveyed) {
    this.caches = caches;
    this.queue = queue;
    this.live = live;
    this.events = events;
    this.agents = agents;
    this.surveyed = surveyed;
    contentsByHandle =
        resources
            .snapshotContents()
            .index(
                content -> SnapshotHandle.of(content).map(SnapshotHandle::text).stream().toList());
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  void nodeChanged(@Observes @Changed Node node) {
    queue.add(this, Meta.key(node));
  }

  void surveyWanted(@Observes Agents.SurveyWanted event) {
    queue.add(this, Key.cluster(event.node()));
  }

  @Override
  public Outcome reconcile(Key key) {
    Optional<Node> node = caches.nodes().get(key);
    if (node.isEmpty()) {
      agents.inventory().forget(key.name());
      surveyed.fire(new Agents.Surveyed(key.name()));
      return Outcome.done();
    }
    List<Stored> inventory = agents.survey(key.name());
    surveyed.fire(new Agents.Surveyed(key.name()));
    Outcome outcome = Reason.SCHEDULED.outcome("The pools are in order.", PERIOD);
    for (Stored stored : inventory) {
      Outcome step =
          SnapshotHandle.isSnapshot(stored)
              ? sweepSnapshot(node.get(), stored)
              : sweep(node.get(), stored);
      if (!step.isDone() && !step.is(Reason.STORAGE_MISSING)) {
        outcome = step;
      }
    }
    return outcome;
  }

  private Outcome sweep(Node node, Stored stored) {
    var storage = new LocalVolume(Meta.name(node), stored.spec());
    Key name = Key.cluster(stored.spec().name());
    if (caches.volumes().get(name).filter(storage::isNamedBy).isPresent()) {
      return Outcome.done();
    }
    if (stored.state() == State.SET_ASIDE && !isDiscarded(node, name.name())) {
      report(node, storage);
      return Outcome.done();
    }
    // The claim is read first: while it is unbound, its volume may appear at any moment.
    boolean awaited = !stored.state().wasMountable() && isAwaited(storage);
    Optional<PersistentVolume> volume = live.get(PersistentVolume.class, name);
    if (volume.map(storage::isNamedBy).orElse(awaited)) {
      return Outcome.done();
    }
    AgentCommand.OnVolume command =
        switch (stored.state()) {
          case BUILDING, PREPARED -> new AgentCommand.Abandon(stored.spec());
          case PUBLISHED -> new AgentCommand.SetAside(stored.spec());
          case SET_ASIDE, SNAPSHOT -> new AgentCommand.Delete(stored.spec());
        };
    Outcome outcome = agents.send(storage.node(), command);
    if (outcome.isDone() && stored.state() == State.PUBLISHED) {
      report(node, storage);
    }
    return outcome;
  }

  private Outcome sweepSnapshot(Node node, Stored stored) {
    var storage = new LocalVolume(Meta.name(node), stored.spec());
    String handle = SnapshotHandle.of(storage).text();
    if (!contentsByHandle.apply(handle).isEmpty()) {
      return Outcome.done();
    }
    if (stored.state().isUnfinished()) {
      return agents.send(storage.node(), new AgentCommand.Abandon(stored.spec()));
    }
    if (isDiscarded(node, stored.spec().name())) {
      return agents.send(storage.node(), new AgentCommand.Delete(stored.spec()));
    }
    events.warning(
        node,
        "StorageSetAside",
        ("%s (%s, taken of %s) has no VolumeSnapshotContent, and is kept. Create one with the"
                + " snapshotHandle %s to use it, or name it in this node's annotation %s to delete it.")
            .formatted(
                stored.spec().name(),
                Sizes.human(stored.spec().bytes()),
                storage.taggedClaim(),
                handle,
                DISCARD));
    return Outcome.done();
  }

  private boolean isAwaited(LocalVolume storage) {
    return live.get(PersistentVolumeClaim.class, storage.taggedClaim())
        .filter(claim -> LocalVolume.nameFor(claim).equals(storage.spec().name()))
        .filter(claim -> !Meta.deleting(claim) && Claims.volumeName(claim).isEmpty())
        .filter(claim -> Claims.selectedNode(claim).orElse(storage.node()).equals(storage.node()))
        .isPresent();
  }

  private static boolean isDiscarded(Node node, String volume) {
    return Meta.annotation(node, DISCARD).stream()
        .flatMap(names -> Stream.of(names.split("[,\\s]+", -1)))
        .anyMatch(volume::equalsIgnoreCase);
  }

  private void report(Node node, LocalVolume storage) {
    VolumeSpec spec = storage.spec();
    events.warning(
        node,
        "StorageSetAside",
        ("%s (%s, pool %s, last claimed by %s) has no PersistentVolume, and is kept. Create the"
                + " volume again to use it, or name it in this node's annotation %s to delete it.")
            .formatted(
                spec.name(),
                Sizes.human(spec.bytes()),
                spec.pool(),
                storage.taggedClaim(),
                DISCARD));
  }
}
