package io.decant.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.cluster.Settings;
import io.decant.reconcile.Key;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LineTest {
  private int clock;

  private Line.Ticket ticket(String claim, String source, String... nodes) {
    return new Line.Ticket(Key.parse(claim), Instant.ofEpochSecond(clock++), source, Set.of(nodes));
  }

  private static Map<String, String> places(
      Settings.Limits limits,
      List<Line.Ticket> running,
      Map<String, Instant> lastServed,
      Line.Ticket... waiting) {
    return new Line(limits, 2, running)
        .places(List.of(waiting), lastServed).entrySet().stream()
            .collect(
                Collectors.toMap(
                    entry -> entry.getKey().toString(),
                    entry -> entry.getValue().number() + ": " + entry.getValue().limit()));
  }

  @Test
  void eachLimitHoldsBackOnlyThoseItConcerns() {
    List<Line.Ticket> running =
        List.of(ticket("a/1", "x", "left"), ticket("a/2", "y", "left"), ticket("b/1", "x"));
    assertThat(
            places(
                new Settings.Limits(2, 2, 2),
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
                new Settings.Limits(9, 1, 9),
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
  void blankDisksShareNoSource() {
    assertThat(
            places(
                new Settings.Limits(9, 1, 9),
                List.of(ticket("a/1", "")),
                Map.of(),
                ticket("a/2", "")))
        .isEmpty();
  }
}
