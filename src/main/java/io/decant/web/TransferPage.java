package io.decant.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.plan.State;
import io.decant.plan.Transfers;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of transfers.
 *
 * @param notice why Decant does nothing, if that is so
 * @param total how many match the filters, on all pages
 * @param states how many are in each state, under every filter but that of the state
 * @param bytesPerSecond the summed rate of those counted in {@code states}
 * @param next the {@code after} parameter for the following page; null on the last
 */
public record TransferPage(
    @Nullable String notice,
    long total,
    Map<String, Long> states,
    double bytesPerSecond,
    @Nullable String next,
    List<TransferDetail> items) {
  static final List<String> PARAMETERS =
      List.of("namespace", "kind", "state", "strategy", "search", "order", "limit", "after");

  private static final int LARGEST = 1000;
  private static final List<State> URGENT_FIRST =
      List.of(State.ERROR, State.FAILED, State.RUNNING, State.WAITING, State.SUCCEEDED);

  static TransferPage of(
      Stream<Transfers.Seen> visible, Query query, @Nullable String notice, Instant now) {
    Optional<String> state =
        query.choice("state", Stream.of(State.values()).map(State::text).toList());
    boolean urgentFirst =
        query.choice("order", List.of("name", "urgency")).equals(Optional.of("urgency"));
    int limit =
        query
            .parse(
                "limit",
                "a whole number from 1 to " + LARGEST,
                text -> Optional.of(Integer.valueOf(text)).filter(n -> n >= 1 && n <= LARGEST))
            .orElse(100);
    String after =
        query
            .parse(
                "after",
                "the value of next from the page before",
                text ->
                    Optional.of(new String(Base64.getUrlDecoder().decode(text), UTF_8))
                        .filter(place -> place.matches("\\d \\S+ .+")))
            .orElse("");

    Map<String, Long> states = new LinkedHashMap<>();
    URGENT_FIRST.forEach(each -> states.put(each.text(), 0L));
    double rate = 0;
    // A page starts after a place in this order, so it holds while transfers come and go.
    TreeMap<String, Transfers.Seen> byPlace = new TreeMap<>();
    for (Transfers.Seen seen : visible.filter(filters(query)).toList()) {
      State its = seen.state();
      states.merge(its.text(), 1L, Long::sum);
      if (its == State.RUNNING) {
        rate += Meta.number(seen.claim(), Annotations.BYTES_PER_SECOND).orElse(0L);
      }
      if (state.map(its.text()::equals).orElse(true)) {
        int rank = urgentFirst ? URGENT_FIRST.indexOf(its) : 0;
        byPlace.put(
            rank + " " + Meta.namespace(seen.claim()) + " " + Meta.name(seen.claim()), seen);
      }
    }
    var rest = byPlace.tailMap(after, false).entrySet().stream().limit(limit + 1L).toList();
    return new TransferPage(
        notice,
        byPlace.size(),
        states,
        rate,
        rest.size() > limit
            ? Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(rest.get(limit - 1).getKey().getBytes(UTF_8))
            : null,
        rest.stream().limit(limit).map(entry -> TransferDetail.of(entry.getValue(), now)).toList());
  }

  private static Predicate<Transfers.Seen> filters(Query query) {
    Optional<String> kind = query.choice("kind", Transfers.KINDS);
    Optional<Strategy> strategy =
        query.parse("strategy", "one of copy, snapshot, csi-clone", Strategy::parse);
    String search = query.text("search").orElse("").toLowerCase(Locale.ROOT);
    return seen ->
        kind.map(seen.kind()::equals).orElse(true)
            && (strategy.isEmpty() || strategy.equals(seen.strategy()))
            && Meta.key(seen.claim()).toString().contains(search);
  }
}
