package io.decant.transfer.nodecopy;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.local.claim.NodeSelection;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.readiness.Readiness;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Chooses where a new node copy is read from. The origin and each complete copy send to one node at
 * a time, so the nodes that have the content double with each round.
 */
@ApplicationScoped
class NodeCopySenders {
  /** A copy that this controller has chosen, and its sender's name: empty for the origin. */
  private record Pending(String sender, Instant at) {}

  /** A copy whose bytes do not flow by then keeps no other node waiting. */
  private static final Duration STARTING = Duration.ofSeconds(30);

  private static final Duration CACHE_LAG = Duration.ofSeconds(2);

  private final Caches caches;
  private final TransferRecords records;
  private final KeyRingStore keys;
  private final Map<String, Pending> pending = new HashMap<>();

  @Inject
  NodeCopySenders(Caches caches, TransferRecords records, KeyRingStore keys) {
    this.caches = caches;
    this.records = records;
    this.keys = keys;
  }

  /** Halts while all are busy. Copies of one content have the same {@code prefix}. */
  synchronized String choose(String name, String prefix, Stream<PersistentVolumeClaim> all) {
    Instant now = Instant.now();
    pending.values().removeIf(chosen -> chosen.at().plus(CACHE_LAG).isBefore(now));
    Pending earlier = pending.get(name);
    if (earlier != null) {
      return earlier.sender();
    }
    List<PersistentVolumeClaim> copies =
        all.filter(copy -> Meta.name(copy).startsWith(prefix)).toList();
    Set<String> busy = new HashSet<>();
    pending.forEach(
        (other, chosen) -> {
          if (other.startsWith(prefix)) {
            busy.add(chosen.sender());
          }
        });
    copies.stream()
        .filter(copy -> isReceiving(copy, now))
        .flatMap(copy -> NodeCopy.of(copy, keys.signer()).stream())
        .forEach(copy -> busy.add(Objects.requireNonNullElse(copy.peer(), "")));
    String sender =
        Stream.concat(copies.stream().filter(this::canSend).map(Meta::name), Stream.of(""))
            .filter(candidate -> !busy.contains(candidate))
            .findFirst()
            .orElseThrow(
                () ->
                    new Halt(
                        Reason.QUEUED.outcome(
                            "Every node that has the source is sending it to another.",
                            Duration.ofSeconds(1))));
    pending.put(name, new Pending(sender, now));
    return sender;
  }

  boolean canSend(PersistentVolumeClaim copy) {
    return !Meta.deleting(copy)
        && !records.includes(copy)
        && Claims.selectedNode(copy)
            .flatMap(caches.nodes()::get)
            .filter(node -> Readiness.isNodeReady(node) && NodeSelection.takesNewVolumes(node))
            .isPresent();
  }

  private boolean isReceiving(PersistentVolumeClaim copy, Instant now) {
    TransferState state =
        records.stored(copy).map(TransferRecord::state).orElse(TransferState.WAITING);
    return !Meta.deleting(copy)
        && (state == TransferState.RUNNING
            || (state == TransferState.WAITING && Meta.created(copy).plus(STARTING).isAfter(now)));
  }
}
