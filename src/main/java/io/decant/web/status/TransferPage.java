package io.decant.web.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Strategy;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.status.TransferLister;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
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
 * @param unfiltered how many the caller may see, whatever the filters but that of the namespace
 * @param offset how many of those that match come before this page
 * @param states how many are in each state, under every filter but that of the state
 * @param bytesPerSecond the summed rate of those counted in {@code states}
 * @param previous the {@code after} parameter for the page before; null on the first
 * @param next the {@code after} parameter for the following page; null on the last
 */
public record TransferPage(
    @Nullable String notice,
    long total,
    long unfiltered,
    long offset,
    Map<String, Long> states,
    double bytesPerSecond,
    @Nullable String previous,
    @Nullable String next,
    List<TransferDetail> items) {
  static final List<String> PARAMETERS =
      List.of("namespace", "kind", "state", "strategy", "search", "order", "limit", "after");

  private static final int LARGEST = 1000;
  private static final List<TransferState> URGENT_FIRST =
      List.of(
          TransferState.ERROR,
          TransferState.FAILED,
          TransferState.RUNNING,
          TransferState.WAITING,
          TransferState.SUCCEEDED);

  static TransferPage of(
      Stream<TransferLister.Item> visible, Query query, @Nullable String notice, Instant now) {
    Optional<String> state =
        query.choice("state", Stream.of(TransferState.values()).map(TransferState::text).toList());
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
    TreeMap<String, TransferLister.Item> byPlace = new TreeMap<>();
    List<TransferLister.Item> all = visible.toList();
    for (TransferLister.Item item : all.stream().filter(filters(query)).toList()) {
      TransferState its = item.record().state();
      states.merge(its.text(), 1L, Long::sum);
      // A clone may show the rate of its node copy, which is listed too.
      if (its == TransferState.RUNNING && !item.record().usesNodeCopy()) {
        rate += Objects.requireNonNullElse(item.record().progress().bytesPerSecond(), 0L);
      }
      if (state.map(its.text()::equals).orElse(true)) {
        int rank = urgentFirst ? URGENT_FIRST.indexOf(its) : 0;
        byPlace.put(rank + " " + item.key().namespace() + " " + item.key().name(), item);
      }
    }
    var rest = byPlace.tailMap(after, false).entrySet().stream().limit(limit + 1L).toList();
    NavigableSet<String> before = byPlace.headMap(after, true).descendingKeySet();
    return new TransferPage(
        notice,
        byPlace.size(),
        all.size(),
        before.size(),
        states,
        rate,
        before.isEmpty() ? null : cursor(before.stream().skip(limit).findFirst().orElse("")),
        rest.size() > limit ? cursor(rest.get(limit - 1).getKey()) : null,
        rest.stream().limit(limit).map(entry -> TransferDetail.of(entry.getValue(), now)).toList());
  }

  private static String cursor(String place) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(place.getBytes(UTF_8));
  }

  private static Predicate<TransferLister.Item> filters(Query query) {
    Optional<String> kind =
        query.choice("kind", Stream.of(TransferKind.values()).map(TransferKind::text).toList());
    Optional<Strategy> strategy =
        query.parse("strategy", "one of copy, snapshot, csi-clone", Strategy::parse);
    String search = query.text("search").orElse("").toLowerCase(Locale.ROOT);
    return item ->
        kind.map(item.record().kind().text()::equals).orElse(true)
            && (strategy.isEmpty()
                || strategy.equals(
                    Optional.ofNullable(item.record().choice()).map(CloneChoice::strategy)))
            && item.key().toString().contains(search);
  }
}
