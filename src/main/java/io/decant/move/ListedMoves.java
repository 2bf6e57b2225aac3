package io.decant.move;

import io.decant.api.Condition;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Reason;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.Timeline;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.status.TransferLister;
import io.decant.transfer.status.UnclaimedTransfers;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows moves and ObjectTransfers among the transfers. Their names there cannot be a claim's. */
@ApplicationScoped
public class ListedMoves implements UnclaimedTransfers {
  private final CustomResourceCaches resources;
  private final MoveClaims claims;
  private final KeyRingStore keys;

  @Inject
  ListedMoves(CustomResourceCaches resources, MoveClaims claims, KeyRingStore keys) {
    this.resources = resources;
    this.claims = claims;
    this.keys = keys;
  }

  @Override
  public Stream<TransferLister.Item> all() {
    return Stream.concat(resources.moves().list().stream().map(this::item), objectTransfers());
  }

  @Override
  public Stream<TransferLister.Item> in(String namespace) {
    return Stream.concat(
        resources.moves().list(namespace).stream().map(this::item),
        objectTransfers().filter(item -> item.key().namespace().equals(namespace)));
  }

  TransferRecord record(VolumeMove move) {
    String destination =
        move.node().map(node -> " to node " + node).orElse("")
            + move.className().map(name -> " into class " + name).orElse("");
    TransferRecord.Builder shown =
        shown(
            "claim " + move.claim() + destination,
            move.status().conditions(),
            VolumeMove.FAILED.equals(move.status().phase()));
    claims
        .find(move, MoveClaims.Role.TARGET)
        .filter(_ -> keys.isLoaded() && !move.ended())
        .flatMap(claims::record)
        .ifPresent(
            copy ->
                shown
                    .phase(copy.phase())
                    .progress(copy.progress())
                    .worker(copy.worker())
                    .timeline(copy.timeline()));
    if (move.ended()) {
      Instant end =
          Condition.find(move.status().conditions(), Condition.COMPLETE)
              .map(Condition::lastHeartbeatTime)
              .map(Instant::parse)
              .orElse(Meta.created(move));
      shown.timeline(
          Timeline.EMPTY
              .entering("Move", Meta.created(move))
              .entering(String.valueOf(move.status().phase()), end));
    }
    return shown.build();
  }

  private TransferLister.Item item(VolumeMove move) {
    return new TransferLister.Item(
        new Key(Meta.namespace(move), "volumemove:" + Meta.name(move)), null, record(move));
  }

  private Stream<TransferLister.Item> objectTransfers() {
    return resources.objectTransfers().list().stream()
        .filter(transfer -> transfer.getSpec().parentName() == null)
        .map(
            transfer ->
                new TransferLister.Item(
                    new Key(transfer.target().namespace(), "objecttransfer:" + Meta.name(transfer)),
                    null,
                    shown(
                            "claim " + transfer.source() + " to " + transfer.target(),
                            transfer.status().conditions(),
                            transfer.failed())
                        .build()));
  }

  private static TransferRecord.Builder shown(
      String what, @Nullable List<Condition> conditions, boolean failed) {
    Optional<Condition> complete = Condition.find(conditions, Condition.COMPLETE);
    String reason = complete.map(Condition::reason).orElse(Reason.QUEUED.text());
    TransferState state =
        complete.filter(Condition::holds).isPresent()
            ? TransferState.SUCCEEDED
            : failed
                ? TransferState.FAILED
                : Reason.kindOf(reason) == Reason.Kind.ERROR
                    ? TransferState.ERROR
                    : reason.equals(Reason.IN_PROGRESS.text())
                        ? TransferState.RUNNING
                        : TransferState.WAITING;
    return TransferRecord.begin(TransferKind.MOVE, false, "", "")
        .edit()
        .state(state)
        .source(new TransferRecord.ResolvedSource(what, null, null))
        .status(
            complete
                .map(
                    found ->
                        new TransferRecord.Explanation(reason, String.valueOf(found.message())))
                .orElse(null));
  }
}
