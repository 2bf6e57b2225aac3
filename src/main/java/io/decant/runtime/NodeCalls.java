package io.decant.runtime;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Makes the calls that one node can hold up, on a bounded number of threads that run no pass. A
 * pass waits a moment for its call; a slower call wakes the pass when it ends.
 */
public final class NodeCalls<T> {
  static final int PER_NODE = 16;
  static final int IN_ALL = 64;
  private static final Duration PATIENCE = Duration.ofMillis(100);

  /** A result that no pass has collected by then may no longer be true. */
  private static final Duration FRESH = Duration.ofSeconds(30);

  private record Result<T>(T value, Instant at) {}

  private record Call<T>(String node, Object question, CompletableFuture<Result<T>> result) {
    boolean expired(Instant now) {
      return result.state() == Future.State.SUCCESS
          && result.resultNow().at().plus(FRESH).isBefore(now);
    }
  }

  private final Executor threads;
  private final WorkQueue queue;
  private final Map<String, Call<T>> bySubject = new HashMap<>();

  /** The passes that found no free thread, with their nodes, oldest first. */
  private final Map<Pass, String> deferred = new LinkedHashMap<>();

  public NodeCalls(Executor threads, WorkQueue queue) {
    this.threads = threads;
    this.queue = queue;
  }

  /**
   * Empty until the call has ended. A call starts at once or not at all, so it never acts on an old
   * decision. Calls about one {@code subject} do not overlap, and a result goes only to a caller
   * with the same node and {@code question}.
   */
  public Optional<T> result(String node, String subject, Object question, Supplier<T> call) {
    Call<T> known = find(subject).orElse(null);
    if (known != null
        && (!known.result().isDone()
            || (known.node().equals(node) && known.question().equals(question)))) {
      return collect(subject, known, known.result().isDone(), Duration.ZERO);
    }
    return start(node, subject, question, call)
        .flatMap(started -> collect(subject, started, true, PATIENCE));
  }

  public boolean isUnderWay(String subject) {
    return find(subject).filter(call -> !call.result().isDone()).isPresent();
  }

  private synchronized Optional<Call<T>> find(String subject) {
    Instant now = Instant.now();
    bySubject.values().removeIf(call -> call.expired(now));
    return Optional.ofNullable(bySubject.get(subject));
  }

  private synchronized Optional<Call<T>> start(
      String node, String subject, Object question, Supplier<T> work) {
    if (isUnderWay(subject) || !hasThreadFor(node)) {
      Pass.current().ifPresent(pass -> deferred.putIfAbsent(pass, node));
      return Optional.empty();
    }
    Pass.current().ifPresent(deferred::remove);
    var call =
        new Call<>(
            node,
            question,
            CompletableFuture.supplyAsync(() -> new Result<>(work.get(), Instant.now()), threads));
    bySubject.put(subject, call);
    var _ = call.result().whenComplete((_, _) -> wakeDeferred());
    return Optional.of(call);
  }

  private Optional<T> collect(String subject, Call<T> call, boolean own, Duration patience) {
    Result<T> result;
    try {
      result =
          own
              ? call.result()
                  .copy()
                  .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
                  .join()
              : null;
    } catch (CompletionException fault) {
      forget(subject, call);
      throw fault;
    }
    if (result == null) {
      Pass.current()
          .ifPresent(
              pass -> {
                var _ =
                    call.result().whenComplete((_, _) -> queue.add(pass.reconciler(), pass.key()));
              });
      return Optional.empty();
    }
    forget(subject, call);
    return Optional.of(result.value());
  }

  private synchronized void forget(String subject, Call<T> call) {
    bySubject.remove(subject, call);
  }

  private boolean hasThreadFor(String node) {
    List<Call<T>> running =
        bySubject.values().stream().filter(call -> !call.result().isDone()).toList();
    return running.size() < IN_ALL
        && running.stream().filter(call -> call.node().equals(node)).count() < PER_NODE;
  }

  /** A pass that is woken may need no call any more, so callers also ask again by a timer. */
  private synchronized void wakeDeferred() {
    deferred.entrySet().stream()
        .filter(entry -> hasThreadFor(entry.getValue()))
        .map(Map.Entry::getKey)
        .findFirst()
        .ifPresent(
            pass -> {
              deferred.remove(pass);
              queue.add(pass.reconciler(), pass.key());
            });
  }
}
