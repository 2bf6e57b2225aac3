package io.decant.transfer.limit;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.local.claim.CloneLimiter;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Digests;
import io.decant.runtime.Pass;
import io.decant.runtime.PeriodicTasks;
import io.decant.runtime.Settings;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.decant.transfer.model.Source;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Holds work back while too much runs. What runs is read from the worker pods, so the limits hold
 * across a restart. A key keeps its place in the queue for as long as each of its passes asks
 * again.
 */
@ApplicationScoped
public class TransferLimiter implements CloneLimiter {
  private final Settings settings;
  private final Caches caches;
  private final Temporaries temporaries;
  private final LimitedPods pods;
  private final WorkQueue queue;
  private final Map<Pass, FairQueue.Ticket> waiting = new HashMap<>();
  private final Map<Pass, FairQueue.Ticket> cloning = new HashMap<>();
  private final Set<Pass> asked = new HashSet<>();

  /** By name, the pods that the cache has yet to show. */
  private final Map<Key, FairQueue.Ticket> starting = new HashMap<>();

  private final Map<String, Instant> lastServed = new HashMap<>();

  @Inject
  TransferLimiter(
      Settings settings,
      Caches caches,
      Temporaries temporaries,
      LimitedPods pods,
      WorkQueue queue) {
    this.settings = settings;
    this.caches = caches;
    this.temporaries = temporaries;
    this.pods = pods;
    this.queue = queue;
  }

  void start(@Observes Starting event, PeriodicTasks tasks) {
    queue.afterEachPass(this::passEnded);
    // Time alone can give a namespace its turn.
    tasks.every(Duration.ofSeconds(2), this::wakeAdmitted);
  }

  /**
   * Halts until the pod may start. {@code create} must give it the annotations that it is passed.
   */
  public Pod startInTurn(
      HasMetadata requester,
      Source source,
      Set<String> nodes,
      Key pod,
      Function<Map<String, String>, Pod> create) {
    // A node copy takes the place of the clone that asked for it.
    Instant since =
        Meta.created(
            Optional.of(temporaries.requester(requester))
                .filter(_ -> settings.isNodeCopy(Meta.key(requester)))
                .<HasMetadata>flatMap(caches.claims()::get)
                .orElse(requester));
    var ticket =
        new FairQueue.Ticket(
            pod, temporaries.requestingNamespace(requester), since, identity(source), nodes);
    synchronized (this) {
      starting.remove(pod);
      starting.put(pod, takeTurn(ticket));
    }
    try {
      return create.apply(pods.annotations(ticket));
    } catch (RuntimeException fault) {
      synchronized (this) {
        starting.remove(pod);
      }
      throw fault;
    }
  }

  @Override
  public Outcome cloneInTurn(
      PersistentVolumeClaim claim, Key source, String node, boolean begun, Supplier<Outcome> step) {
    Pass pass = Pass.current().orElseThrow();
    var ticket =
        new FairQueue.Ticket(
            Key.cluster(Meta.uid(claim)),
            temporaries.requestingNamespace(claim),
            Meta.created(claim),
            identity(Source.Stored.claim(source)),
            Set.of(node));
    synchronized (this) {
      if (!cloning.containsKey(pass)) {
        cloning.put(pass, begun ? ticket : takeTurn(ticket));
      }
    }
    Outcome outcome = step.get();
    if (outcome.is(Reason.NODE_IS_WORKING)) {
      synchronized (this) {
        asked.add(pass);
      }
    }
    return outcome;
  }

  private FairQueue.Ticket takeTurn(FairQueue.Ticket ticket) {
    Pass pass = Pass.current().orElseThrow();
    waiting.put(pass, ticket);
    FairQueue.Place place = places().get(ticket.object());
    if (place != null) {
      asked.add(pass);
      throw new Halt(
          Reason.QUEUED.outcome(
              "Number "
                  + place.number()
                  + " in the queue: at most "
                  + place.limit()
                  + " run at once.",
              // Far back in a long queue, the place is written less often.
              Duration.ofSeconds(5).plusMillis(200L * place.number())));
    }
    Instant now = Instant.now();
    waiting.remove(pass);
    lastServed.put(ticket.namespace(), now);
    return ticket.startedAt(now);
  }

  private synchronized void passEnded(Pass pass) {
    if (!asked.remove(pass)) {
      boolean waited = waiting.remove(pass) != null;
      if (cloning.remove(pass) != null || waited) {
        wakeAdmitted();
      }
    }
  }

  synchronized void onPod(@Observes @Changed Pod pod) {
    if (LimitedPods.mayCount(pod)) {
      starting.remove(Meta.key(pod));
      // A controller that has just started learns here who was served last.
      Temporaries.ownerOf(pod, PersistentVolumeClaim.class)
          .ifPresent(
              claim ->
                  lastServed.merge(
                      claim.namespace(),
                      Meta.created(pod),
                      BinaryOperator.maxBy(Comparator.naturalOrder())));
      wakeAdmitted();
    }
  }

  private synchronized void wakeAdmitted() {
    if (waiting.isEmpty()) {
      Instant forgotten = Instant.now().minus(Duration.ofDays(1));
      lastServed.values().removeIf(forgotten::isAfter);
      return;
    }
    Map<Key, FairQueue.Place> places = places();
    waiting.forEach(
        (pass, ticket) -> {
          if (!places.containsKey(ticket.object())) {
            queue.add(pass.reconciler(), pass.key());
          }
        });
  }

  private Map<Key, FairQueue.Place> places() {
    Instant now = Instant.now();
    starting.values().removeIf(ticket -> ticket.since().plus(LimitedPods.STARTING).isBefore(now));
    Map<Key, FairQueue.Ticket> running = new HashMap<>(starting);
    Stream.concat(pods.running(now), cloning.values().stream())
        .forEach(ticket -> running.put(ticket.object(), ticket));
    return new FairQueue(settings.limits(), caches.nodes().list().size(), running.values(), now)
        .places(waiting.values(), lastServed);
  }

  private static String identity(Source source) {
    return source.readsNothing() ? "" : Digests.of(source.describe());
  }
}
