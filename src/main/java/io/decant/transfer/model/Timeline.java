package io.decant.transfer.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * When each phase of a transfer began, as {@code decant.io/timeline} records it: for example {@code
 * Pending=1767225600000,Import=1767225600250,Succeeded=1767225609100}, in epoch milliseconds.
 */
public record Timeline(List<Mark> marks) {
  private static final Pattern MARK = Pattern.compile("\\s*([A-Za-z]{1,32})=(\\d{1,15})\\s*");
  private static final int MOST_MARKS = 16;

  public static final Timeline EMPTY = new Timeline(List.of());

  /** The beginning of a phase, or the transfer's end. */
  public record Mark(String phase, Instant at) {}

  /** Whatever is not a mark is left out. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Timeline parse(String text) {
    return new Timeline(
        Stream.of(text.split(",", -1))
            .map(MARK::matcher)
            .filter(Matcher::matches)
            .map(
                mark ->
                    new Mark(mark.group(1), Instant.ofEpochMilli(Long.parseLong(mark.group(2)))))
            .limit(MOST_MARKS)
            .toList());
  }

  /** Going back to a phase forgets those after it, and a transfer that had ended starts anew. */
  public Timeline entering(String phase, Instant now) {
    boolean anew = ended() && !marks.getLast().phase().equals(phase);
    List<Mark> kept = new ArrayList<>();
    for (Mark mark : anew ? List.<Mark>of() : marks) {
      kept.add(mark);
      if (mark.phase().equals(phase)) {
        return new Timeline(List.copyOf(kept));
      }
    }
    if (kept.size() == MOST_MARKS) {
      kept.clear();
    }
    kept.add(new Mark(phase, now.truncatedTo(ChronoUnit.MILLIS)));
    return new Timeline(List.copyOf(kept));
  }

  public boolean ended() {
    return !marks.isEmpty()
        && Stream.of(TransferState.values())
            .anyMatch(state -> state.over() && state.text().equals(marks.getLast().phase()));
  }

  /** From the first mark to the last. */
  public Duration length() {
    return marks.isEmpty()
        ? Duration.ZERO
        : Duration.between(marks.getFirst().at(), marks.getLast().at());
  }

  @JsonValue
  public String text() {
    return marks.stream()
        .map(mark -> mark.phase() + "=" + mark.at().toEpochMilli())
        .collect(Collectors.joining(","));
  }
}
