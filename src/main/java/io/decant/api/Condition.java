package io.decant.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One aspect of a resource's state. */
public record Condition(
    @JsonPropertyDescription("The aspect.") @Nullable String type,
    @JsonPropertyDescription("True, False or Unknown.") @Nullable String status,
    @JsonPropertyDescription("The cause, for programs.") @Nullable String reason,
    @JsonPropertyDescription("The cause, for people.") @Nullable String message,
    @JsonPropertyDescription("When the status last changed.") @Nullable String lastTransitionTime,
    @JsonPropertyDescription("When anything in the condition last changed.")
        @Nullable String lastHeartbeatTime)
    implements Open {

  /** The one condition of a move, a drain and an ObjectTransfer. */
  public static final String COMPLETE = "Complete";

  /** Keeps the times of its predecessor in {@code before}, so that no change means no write. */
  public static Condition of(
      @Nullable List<Condition> before, String type, boolean holds, String reason, String message) {
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    String status = holds ? "True" : "False";
    Optional<Condition> same = find(before, type).filter(old -> status.equals(old.status()));
    return same.filter(old -> reason.equals(old.reason()) && message.equals(old.message()))
        .orElse(
            new Condition(
                type,
                status,
                reason,
                message,
                same.map(Condition::lastTransitionTime).orElse(now),
                now));
  }

  public static Optional<Condition> find(@Nullable List<Condition> all, String type) {
    return Objects.requireNonNullElse(all, List.<Condition>of()).stream()
        .filter(each -> type.equals(each.type()))
        .findFirst();
  }

  public boolean holds() {
    return "True".equals(status);
  }
}
