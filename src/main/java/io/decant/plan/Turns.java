package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.cluster.Changed;
import io.decant.cluster.Digests;
import io.decant.cluster.Pods;
import io.decant.cluster.Settings;
import io.decant.cluster.WorkerPod;
import io.decant.protocol.ImageSource;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * Holds transfers back while too many run. What runs is read from the worker pods, so the limits
 * hold across a restart; the line itself forms again as each waiting claim gets its pass.
 */
@ApplicationScoped
public class Turns {
  /** A waiting claim may start now. */
  record Came(Key claim) {}

  /** A pod that has not started by then, for want of a Secret perhaps, holds nobody else up. */
  private static final Duration STARTING = Duration.ofMinutes(1);

  private static final String ALL = "all";

  private final Settings settings;
  private final Caches caches;
  private final Temporaries temporaries;
  private final Event<Came> came;
  private final Function<String, List<Pod>> writers;
  private final Map<Key, Line.Ticket> waiting = new HashMap<>();

  /** Those whose pods the cache has yet to show, each since the moment of its turn. */
  private final Map<Key, Line.Ticket> starting = new HashMap<>();

  private final Map<String, Instant> lastServed = new HashMap<>();

  @Inject
  Turns(Settings settings, Caches caches, Temporaries temporaries, Event<Came> came) {
    this.settings = settings;
    this.caches = caches;
    this.temporaries = temporaries;
    this.came = came;
    this.writers = caches.pods().index(pod -> holdsTurn(pod) ? List.of(ALL) : List.of());
  }

  /** Halts until the transfer may start, and then marks its writing pod as holding the turn. */
  public synchronized void take(Work work, WorkerPod writer, Set<String> nodes) {
    Key claim = Meta.key(work.target());
    Origin origin = work.request().origin();
    boolean readsNothing = origin instanceof Image image && image.kind() == ImageSource.Kind.BLANK;
    String source = readsNothing ? "" : Digests.of(origin.describe());
    starting.remove(claim);
    waiting.put(claim, new Line.Ticket(claim, Meta.created(work.target()), source, nodes));
    Line.Place place = places().get(claim);
    if (place != null) {
      throw new Halt(
          new Outcome.Waiting(
              Waits.FOR_TURN,
              "Number "
                  + place.number()
                  + " in the queue: at most "
                  + place.limit()
                  + " run at once.",
              // Far back in a long line, the place is written less often.
              Duration.ofSeconds(5).plusMillis(200L * place.number())));
    }
    Instant now = Instant.now();
    waiting.remove(claim);
    starting.put(claim, new Line.Ticket(claim, now, source, nodes));
    lastServed.put(claim.namespace(), now);
    writer.annotate(
        Map.of(Annotations.TURN, source + "," + String.join(",", new TreeSet<>(nodes))));
  }

  /**
   * The claim is not in line, or not any more. Nor has it a pod on its way, unless {@code started}.
   */
  synchronized void leave(Key claim, boolean started) {
    boolean waited = waiting.remove(claim) != null;
    if ((!started && starting.remove(claim) != null) || waited) {
      callNext();
    }
  }

  synchronized void onPod(@Observes @Changed Pod pod) {
    if (holdsTurn(pod)) {
      Temporaries.ownerOf(pod, PersistentVolumeClaim.class)
          .ifPresent(
              claim -> {
                starting.remove(claim);
                // A controller that has just started learns here who was served last.
                lastServed.merge(
                    claim.namespace(),
                    Meta.created(pod),
                    BinaryOperator.maxBy(Comparator.naturalOrder()));
              });
      callNext();
    }
  }

  private void callNext() {
    if (waiting.isEmpty()) {
      Instant forgotten = Instant.now().minus(Duration.ofDays(1));
      lastServed.values().removeIf(forgotten::isAfter);
      return;
    }
    Map<Key, Line.Place> places = places();
    waiting.keySet().stream()
        .filter(claim -> !places.containsKey(claim))
        .forEach(claim -> came.fire(new Came(claim)));
  }

  private Map<Key, Line.Place> places() {
    return new Line(settings.limits(), caches.nodes().list().size(), running())
        .places(waiting.values(), lastServed);
  }

  private Collection<Line.Ticket> running() {
    Instant stuck = Instant.now().minus(STARTING);
    starting.values().removeIf(ticket -> ticket.since().isBefore(stuck));
    Map<Key, Line.Ticket> running = new HashMap<>(starting);
    for (Pod pod : writers.apply(ALL)) {
      boolean busy =
          Pods.phase(pod).equals(Pods.PENDING)
              ? Meta.created(pod).isAfter(stuck)
              : !Pods.ended(pod);
      if (busy && temporaries.sealed(pod)) {
        Temporaries.ownerOf(pod, PersistentVolumeClaim.class)
            .ifPresent(claim -> running.put(claim, ticket(claim, pod)));
      }
    }
    return running.values();
  }

  private static Line.Ticket ticket(Key claim, Pod pod) {
    List<String> fields = List.of(Meta.annotation(pod, Annotations.TURN).orElse("").split(",", -1));
    Set<String> nodes = new HashSet<>(fields.subList(1, fields.size()));
    Meta.text(pod.getSpec().getNodeName()).ifPresent(nodes::add);
    nodes.remove("");
    return new Line.Ticket(claim, Meta.created(pod), fields.getFirst(), nodes);
  }

  private static boolean holdsTurn(Pod pod) {
    return Meta.has(pod, Annotations.SEAL) && Meta.has(pod, Annotations.TURN);
  }
}
