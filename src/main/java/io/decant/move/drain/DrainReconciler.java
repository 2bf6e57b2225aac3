package io.decant.move.drain;

import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.NodeDrain;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.local.snapshot.SnapshotHandle;
import io.decant.move.handover.HeldVolume;
import io.decant.provision.Agents;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Settings;
import io.decant.runtime.WorkQueue;
import io.decant.transfer.model.Waits;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.readiness.Readiness;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Has every local volume of a node moved, and says what is left and why. */
@ApplicationScoped
public class DrainReconciler implements Reconciler {
  private static final String SUCCEEDED = "Succeeded";
  private static final int MOST_LISTED = 1000;
  private static final int LONGEST_MESSAGE = 500;
  private static final Duration PERIOD = Duration.ofSeconds(3);

  private final WorkQueue queue;
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final DrainMoves moves;
  private final SetAsideStorage setAside;
  private final Settings settings;
  private final Writes writes;

  @Inject
  DrainReconciler(
      WorkQueue queue,
      Caches caches,
      CustomResourceCaches resources,
      DrainMoves moves,
      SetAsideStorage setAside,
      Settings settings,
      Writes writes) {
    this.queue = queue;
    this.caches = caches;
    this.resources = resources;
    this.moves = moves;
    this.setAside = setAside;
    this.settings = settings;
    this.writes = writes;
  }

  static List<PersistentVolume> volumesOn(String node, Caches caches) {
    return caches.volumes().list().stream()
        .filter(volume -> LocalVolume.isOurs(volume) && Meta.is(volume, LocalVolume.NODE, node))
        .sorted(Comparator.comparing(Meta::name))
        .toList();
  }

  void onDrain(@Observes @Changed NodeDrain drain) {
    queue.add(this, Meta.key(drain));
  }

  @Override
  public Outcome reconcile(Key key) {
    NodeDrain drain =
        resources
            .drains()
            .get(key)
            .filter(found -> !Meta.deleting(found) && !SUCCEEDED.equals(found.status().phase()))
            .orElse(null);
    if (drain == null) {
      return Outcome.done();
    }
    Optional<Outcome.Explained> outage = outageOf(drain.node());
    boolean unknown = outage.isEmpty() && !setAside.isKnown(drain.node());
    DrainMoves.Round round = moves.begin(drain);
    List<NodeDrain.Remaining> remaining =
        Stream.of(
                volumesOn(drain.node(), caches).stream()
                    .flatMap(volume -> remaining(volume, outage, round).stream()),
                snapshotsOn(drain.node(), outage),
                setAside.on(drain.node()))
            .flatMap(part -> part)
            .toList();
    boolean empty = remaining.isEmpty() && !unknown;
    Outcome.Explained why =
        unknown
            ? Agents.unavailable(drain.node())
            : outage.orElse(
                Reason.IN_PROGRESS.outcome(
                    "The list in status.remaining says what is left, and why."));
    List<Condition> before = drain.status().conditions();
    var status =
        new NodeDrain.Status(
            empty ? SUCCEEDED : "Running",
            (long) remaining.size(),
            remaining.stream().limit(MOST_LISTED).toList(),
            List.of(
                empty
                    ? Condition.of(
                        before,
                        Condition.COMPLETE,
                        true,
                        Reason.COMPLETED.text(),
                        "The node has no volume left.")
                    : Condition.of(
                        before, Condition.COMPLETE, false, why.reason(), why.message())));
    writes.patchStatus(drain, new Patch().change(drain.getStatus(), status, "status"));
    return empty ? Outcome.done() : Reason.SCHEDULED.outcome("Volumes are left.", PERIOD);
  }

  private Optional<Outcome.Explained> outageOf(String name) {
    Optional<Node> node = caches.nodes().get(name);
    if (node.isEmpty()) {
      return Optional.of(
          Reason.STORAGE_MISSING.outcome(
              "Node " + name + " was deleted, so its data is lost unless it returns."));
    }
    return Optional.of(
            Reason.NODE_NOT_READY.outcome(
                "Node " + name + " is not ready, so its data cannot be read."))
        .filter(_ -> !Readiness.isNodeReady(node.get()));
  }

  /** Empty for a node copy, which nobody would miss. */
  private Optional<NodeDrain.Remaining> remaining(
      PersistentVolume volume, Optional<Outcome.Explained> outage, DrainMoves.Round round) {
    Optional<HeldVolume> held = HeldVolume.of(volume);
    Optional<Key> name =
        held.map(found -> found.handover().claim()).or(() -> LocalVolume.claimOf(volume));
    if (name.filter(settings::isNodeCopy).isPresent()) {
      return Optional.empty();
    }
    Optional<PersistentVolumeClaim> claim =
        name.flatMap(caches.claims()::get)
            .filter(
                found ->
                    held.map(hold -> hold.cameFrom(found))
                        .orElse(Claims.reservedFor(volume, found)));
    Outcome.Explained why;
    if (outage.isPresent()) {
      why = outage.get();
    } else if (claim.isEmpty()) {
      why =
          held.isPresent() || "Delete".equals(volume.getSpec().getPersistentVolumeReclaimPolicy())
              ? Waits.cleanup()
              : Reason.NOT_MOVABLE.outcome(
                  "The volume is retained, and has no claim. Bind a claim to it, or set its reclaim policy to Delete.");
    } else if (Meta.deleting(claim.get())
        || Temporaries.looksTemporary(claim.get())
        || settings.isMoveClaim(Meta.key(claim.get()))) {
      why =
          Reason.IN_PROGRESS.outcome(
              "The claim is being deleted, or serves a transfer that has yet to end.");
    } else {
      why = round.explain(claim.get());
    }
    return Optional.of(entry(name.map(Key::toString).orElse(""), volume, why));
  }

  private Stream<NodeDrain.Remaining> snapshotsOn(String node, Optional<Outcome.Explained> outage) {
    Outcome.Explained why =
        outage.orElse(
            Reason.NOT_MOVABLE.outcome(
                "A snapshot cannot be moved. Restore it to a claim if you need it, and delete it."));
    return resources.snapshotContents().list().stream()
        .filter(
            content ->
                SnapshotHandle.of(content).filter(handle -> handle.node().equals(node)).isPresent())
        .sorted(Comparator.comparing(Meta::name))
        .map(
            content -> {
              ObjectReference snapshot = content.getSpec().volumeSnapshotRef();
              return entry(snapshot.getNamespace() + "/" + snapshot.getName(), content, why);
            });
  }

  private static NodeDrain.Remaining entry(
      String name, HasMetadata storage, Outcome.Explained why) {
    return new NodeDrain.Remaining(
        name,
        Meta.name(storage),
        why.reason(),
        why.message().substring(0, Math.min(LONGEST_MESSAGE, why.message().length())));
  }
}
