package io.decant.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Key;
import io.decant.e2e.support.Await;
import io.decant.reconcile.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NodeCallsTest {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final WorkQueue queue =
      new WorkQueue(
          timer, new Backoff(Duration.ofHours(1), Duration.ofHours(1)), _ -> Level.WARNING);
  private final NodeCalls<String> calls = new NodeCalls<>(threads, queue);
  private final CompletableFuture<String> unplugged = new CompletableFuture<>();
  private final AtomicInteger started = new AtomicInteger();

  @AfterEach
  void stop() {
    unplugged.complete("");
    threads.shutdownNow();
    timer.shutdownNow();
  }

  private String hang() {
    started.incrementAndGet();
    return unplugged.join();
  }

  @Test
  void aSilentNodeHoldsNoPassAndOnlyItsShareOfTheThreads() {
    Map<String, String> answers = new ConcurrentHashMap<>();
    Reconciler asking =
        key -> {
          calls
              .result(
                  key.namespace(),
                  key.name(),
                  "ask",
                  key.namespace().equals("silent") ? this::hang : () -> "prompt")
              .ifPresent(answer -> answers.put(key.name(), answer));
          return Outcome.done();
        };
    int silent = NodeCalls.PER_NODE + 4;
    IntStream.range(0, silent).forEach(n -> queue.add(asking, new Key("silent", "volume-" + n)));
    queue.add(asking, new Key("well", "neighbour"));
    queue.setPaused(false);
    threads.execute(queue::work);

    Await.until("the neighbour's answer", () -> answers.containsKey("neighbour"));
    Await.until("the calls", () -> started.get() == NodeCalls.PER_NODE);
    assertThat(answers).hasSize(1);

    unplugged.complete("late");
    Await.until("every pass to be woken", () -> answers.size() == silent + 1);
    assertThat(started).hasValue(silent);
  }

  @Test
  void anAnswerGoesOnlyToTheQuestionThatWasAsked() {
    assertThat(calls.result("node", "volume", "prepare", this::hang)).isEmpty();
    assertThat(calls.result("node", "volume", "abandon", this::hang)).isEmpty();
    unplugged.complete("prepared");

    assertThat(
            Await.until(
                "an answer",
                () -> calls.result("node", "volume", "abandon", () -> "abandoned"),
                Optional::isPresent))
        .contains("abandoned");
    assertThat(
            Await.until(
                "an answer",
                () -> calls.result("node", "volume", "prepare", () -> "anew"),
                Optional::isPresent))
        .contains("anew");
    assertThat(started).hasValue(1);
  }
}
