package io.decant.transfer.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Key;
import io.decant.runtime.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class FairQueueTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private int clock;

  private FairQueue.Ticket ticket(String claim, String source, String... nodes) {
    return new FairQueue.Ticket(
        Key.parse(claim),
        Key.parse(claim).namespace(),
        Instant.ofEpochSecond(clock++),
        source,
        Set.of(nodes));
  }

  private Map<String, String> places(
      Settings.Limits limits,
      List<FairQueue.Ticket> running,
      Map<String, Instant> lastServed,
      FairQueue.Ticket... waiting) {
    return new FairQueue(limits, 2, running, Instant.ofEpochSecond(clock))
        .places(List.of(waiting), lastServed).entrySet().stream()
            .collect(
                Collectors.toMap(
                    entry -> entry.getKey().toString(),
                    entry -> entry.getValue().number() + ": " + entry.getValue().limit()));
  }

  @Test
  void eachLimitHoldsBackOnlyThoseItConcerns() {
    List<FairQueue.Ticket> running =
        List.of(ticket("a/1", "x", "left"), ticket("a/2", "y", "left"), ticket("b/1", "x"));
    assertThat(
            places(
                new Settings.Limits(2, 2, 2, PATIENCE),
                running,
                Map.of(),
                ticket("a/3", "z", "right"),
                ticket("c/1", "x", "right"),
                ticket("d/1", "z", "right", "left"),
                ticket("e/1", "z", "right"),
                ticket("f/1", "")))
        .isEqualTo(
            Map.of(
                "c/1",
                "1: 2 from this source",
                "d/1",
                "2: 2 on node left",
                "f/1",
                "3: 2 for each node",
                "a/3",
                "4: 2 in this namespace"));
  }

  @Test
  void namespacesTakeTurnsHoweverEarlyOneAsked() {
    assertThat(
            places(
                new Settings.Limits(9, 1, 9, PATIENCE),
                List.of(),
                Map.of("a", Instant.now()),
                ticket("a/1", "x"),
                ticket("a/2", "x"),
                ticket("a/3", "x"),
                ticket("b/1", "x"),
                ticket("b/2", "x")))
        .isEqualTo(
            Map.of(
                "a/1",
                "1: 1 from this source",
                "b/2",
                "2: 1 from this source",
                "a/2",
                "3: 1 from this source",
                "a/3",
                "4: 1 from this source"));
  }

  @Test
  void aNamespaceGetsATurnBesideTransfersThatNeverEndUntilTwiceTheLimitRun() {
    var limits = new Settings.Limits(2, 9, 9, PATIENCE);
    List<FairQueue.Ticket> running =
        new ArrayList<>(List.of(ticket("a/1", "x", "left"), ticket("a/2", "x", "left")));
    for (String next : List.of("b/1", "c/1")) {
      FairQueue.Ticket waiting = ticket(next, "y", "left");
      assertThat(places(limits, running, Map.of(), waiting)).containsOnlyKeys(next);
      clock += 60;
      assertThat(
              places(
                  limits,
                  running,
                  Map.of(),
                  ticket("a/3", "x", "left"),
                  waiting,
                  ticket("d/1", "z", "left")))
          .containsOnlyKeys("a/3", "d/1");
      running.add(waiting.startedAt(Instant.ofEpochSecond(clock)));
    }
    clock += 600;
    assertThat(places(limits, running, Map.of(), ticket("d/1", "z", "left")))
        .containsOnlyKeys("d/1");
  }

  @Test
  void blankDisksShareNoSource() {
    assertThat(
            places(
                new Settings.Limits(9, 1, 9, PATIENCE),
                List.of(ticket("a/1", "")),
                Map.of(),
                ticket("a/2", "")))
        .isEmpty();
  }
}
