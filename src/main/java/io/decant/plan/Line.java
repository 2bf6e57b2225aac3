package io.decant.plan;

import io.decant.cluster.Settings;
import io.decant.reconcile.Key;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides which waiting transfers may start. Namespaces take turns; within one, age decides. */
final class Line {
  /**
   * A transfer, by what it occupies.
   *
   * @param source empty if it reads nothing
   * @param nodes empty while the scheduler has yet to choose
   */
  record Ticket(Key claim, Instant since, String source, Set<String> nodes) {}

  /** Where a transfer stands, counted from 1, and the limit that holds it back. */
  record Place(int number, String limit) {}

  private final Settings.Limits limits;
  private final int nodeCount;
  private final Map<String, Integer> byNamespace = new HashMap<>();
  private final Map<String, Integer> bySource = new HashMap<>();
  private final Map<String, Integer> byNode = new HashMap<>();
  private int total;

  Line(Settings.Limits limits, int nodeCount, Collection<Ticket> running) {
    this.limits = limits;
    this.nodeCount = nodeCount;
    running.forEach(this::occupy);
  }

  /**
   * The places of those that must go on waiting; the others may start.
   *
   * @param lastServed when each namespace last began a transfer, which breaks ties
   */
  Map<Key, Place> places(Collection<Ticket> waiting, Map<String, Instant> lastServed) {
    record Entry(Ticket ticket, int ahead) {}
    Map<String, Integer> ahead = new HashMap<>(byNamespace);
    List<Entry> entries = new ArrayList<>();
    Comparator<Ticket> byAge =
        Comparator.comparing(Ticket::since).thenComparing(ticket -> ticket.claim().toString());
    for (Ticket ticket : waiting.stream().sorted(byAge).toList()) {
      entries.add(new Entry(ticket, ahead.merge(ticket.claim().namespace(), 1, Integer::sum)));
    }
    entries.sort(
        Comparator.comparingInt(Entry::ahead)
            .thenComparing(
                entry ->
                    lastServed.getOrDefault(entry.ticket().claim().namespace(), Instant.EPOCH)));
    Map<Key, Place> places = new HashMap<>();
    for (Entry entry : entries) {
      Ticket ticket = entry.ticket();
      reached(ticket)
          .ifPresentOrElse(
              limit -> places.put(ticket.claim(), new Place(places.size() + 1, limit)),
              () -> occupy(ticket));
    }
    return places;
  }

  private Optional<String> reached(Ticket ticket) {
    if (byNamespace.getOrDefault(ticket.claim().namespace(), 0) >= limits.perNamespace()) {
      return Optional.of(limits.perNamespace() + " in this namespace");
    }
    if (!ticket.source().isEmpty()
        && bySource.getOrDefault(ticket.source(), 0) >= limits.perSource()) {
      return Optional.of(limits.perSource() + " from this source");
    }
    if (ticket.nodes().isEmpty() && total >= (long) limits.perNode() * Math.max(1, nodeCount)) {
      return Optional.of(limits.perNode() + " for each node");
    }
    return ticket.nodes().stream()
        .filter(node -> byNode.getOrDefault(node, 0) >= limits.perNode())
        .min(Comparator.naturalOrder())
        .map(node -> limits.perNode() + " on node " + node);
  }

  private void occupy(Ticket ticket) {
    total++;
    byNamespace.merge(ticket.claim().namespace(), 1, Integer::sum);
    bySource.merge(ticket.source(), 1, Integer::sum);
    ticket.nodes().forEach(node -> byNode.merge(node, 1, Integer::sum));
  }
}
