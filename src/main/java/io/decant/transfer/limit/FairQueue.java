package io.decant.transfer.limit;

import io.decant.api.Key;
import io.decant.runtime.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Decides which waiting transfers may start. Namespaces take turns; within one, age decides. */
final class FairQueue {
  /**
   * A transfer, by what it occupies.
   *
   * @param object its pod, or the claim that a node's agent clones
   * @param namespace that of whoever asked for it
   * @param since when it was asked for or, once it runs, when it started
   * @param source empty if it reads nothing
   * @param nodes empty while the scheduler has yet to choose
   */
  record Ticket(Key object, String namespace, Instant since, String source, Set<String> nodes) {
    Ticket startedAt(Instant time) {
      return new Ticket(object, namespace, time, source, nodes);
    }
  }

  /** Where a transfer stands, counted from 1, and the limit that holds it back. */
  record Place(int number, String limit) {}

  /** {@code scope} tells apart the limits that read the same. */
  private record Limit(long most, String text, String scope) {}

  private final Settings.Limits limits;
  private final Limit allNodes;
  private final Instant now;
  private final Map<Limit, List<Ticket>> holders = new HashMap<>();
  private final Map<String, Integer> byNamespace = new HashMap<>();

  FairQueue(Settings.Limits limits, int nodeCount, Collection<Ticket> running, Instant now) {
    this.limits = limits;
    this.now = now;
    this.allNodes =
        new Limit(
            (long) limits.perNode() * Math.max(1, nodeCount),
            limits.perNode() + " for each node",
            "");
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
        Comparator.comparing(Ticket::since).thenComparing(ticket -> ticket.object().name());
    for (Ticket ticket : waiting.stream().sorted(byAge).toList()) {
      entries.add(new Entry(ticket, ahead.merge(ticket.namespace(), 1, Integer::sum)));
    }
    entries.sort(
        Comparator.comparingInt(Entry::ahead)
            .thenComparing(
                entry -> lastServed.getOrDefault(entry.ticket().namespace(), Instant.EPOCH)));
    Map<Key, Place> places = new HashMap<>();
    for (Entry entry : entries) {
      Ticket ticket = entry.ticket();
      limitsOf(ticket).stream()
          .filter(limit -> holdsBack(limit, ticket))
          .findFirst()
          .ifPresentOrElse(
              limit -> places.put(ticket.object(), new Place(places.size() + 1, limit.text())),
              () -> occupy(ticket.startedAt(now)));
    }
    return places;
  }

  /**
   * A transfer may last for ever. So where none has started for a while, a namespace that has no
   * place gets one beyond the limit, until twice as many run.
   */
  private boolean holdsBack(Limit limit, Ticket ticket) {
    List<Ticket> running = holders.getOrDefault(limit, List.of());
    Instant recently = now.minus(limits.patience());
    return running.size() >= limit.most()
        && (running.size() >= 2 * limit.most()
            || running.stream()
                .anyMatch(
                    other ->
                        other.namespace().equals(ticket.namespace())
                            || other.since().isAfter(recently)));
  }

  private List<Limit> limitsOf(Ticket ticket) {
    List<Limit> all = new ArrayList<>();
    all.add(
        new Limit(
            limits.perNamespace(),
            limits.perNamespace() + " in this namespace",
            ticket.namespace()));
    if (!ticket.source().isEmpty()) {
      all.add(
          new Limit(limits.perSource(), limits.perSource() + " from this source", ticket.source()));
    }
    if (ticket.nodes().isEmpty()) {
      all.add(allNodes);
    }
    ticket.nodes().stream()
        .sorted()
        .forEach(
            node ->
                all.add(new Limit(limits.perNode(), limits.perNode() + " on node " + node, "")));
    return all;
  }

  private void occupy(Ticket ticket) {
    byNamespace.merge(ticket.namespace(), 1, Integer::sum);
    Stream.concat(limitsOf(ticket).stream(), Stream.of(allNodes))
        .distinct()
        .forEach(limit -> holders.computeIfAbsent(limit, _ -> new ArrayList<>()).add(ticket));
  }
}
