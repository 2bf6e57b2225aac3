package io.decant.transfer.limit;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The worker pods that count against the limits. Each names its source and nodes in an annotation,
 * which is signed because its tenant can edit it. Without that, a pod still counts where it runs.
 */
@ApplicationScoped
class LimitedPods {
  /** A pod that has not started by then, for want of a Secret perhaps, holds nobody else up. */
  static final Duration STARTING = Duration.ofMinutes(1);

  private static final String ALL = "all";

  private final Temporaries temporaries;
  private final KeyRingStore keys;
  private final Function<String, List<Pod>> unfinished;

  @Inject
  LimitedPods(Caches caches, Temporaries temporaries, KeyRingStore keys) {
    this.temporaries = temporaries;
    this.keys = keys;
    this.unfinished =
        caches.pods().index(pod -> mayCount(pod) && !Pods.ended(pod) ? List.of(ALL) : List.of());
  }

  /** An upload waits for a person, and a copy's sender shares its receiver's place. */
  static boolean mayCount(Pod pod) {
    return Meta.has(pod, Annotations.SEAL)
        && !Meta.name(pod).startsWith("cdi-upload-")
        && !Meta.name(pod).startsWith("clone-source-pod-");
  }

  Stream<FairQueue.Ticket> running(Instant now) {
    return unfinished.apply(ALL).stream()
        .filter(
            pod ->
                !Pods.phase(pod).equals(Pods.PENDING)
                    || Meta.created(pod).plus(STARTING).isAfter(now))
        .filter(temporaries::sealed)
        .map(this::ticket);
  }

  Map<String, String> annotations(FairQueue.Ticket ticket) {
    String text = ticket.source() + "," + String.join(",", new TreeSet<>(ticket.nodes()));
    return Map.of(Annotations.TURN, text + ";" + keys.signer().sign("turn", ticket.object(), text));
  }

  private FairQueue.Ticket ticket(Pod pod) {
    String[] parts = Meta.annotation(pod, Annotations.TURN).orElse("").split(";", 2);
    boolean signed =
        parts.length == 2 && keys.signer().signed(parts[1], "turn", Meta.key(pod), parts[0]);
    List<String> fields = List.of((signed ? parts[0] : "").split(",", -1));
    Set<String> nodes = new HashSet<>(fields.subList(1, fields.size()));
    Meta.text(pod.getSpec().getNodeName()).ifPresent(nodes::add);
    nodes.remove("");
    return new FairQueue.Ticket(
        Meta.key(pod),
        temporaries.requestingNamespace(pod),
        Meta.created(pod),
        fields.getFirst(),
        nodes);
  }
}
