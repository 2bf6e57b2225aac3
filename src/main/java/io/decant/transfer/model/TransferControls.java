package io.decant.transfer.model;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a user may change while a transfer runs.
 *
 * @param bytesPerSecond empty to follow the cluster's default
 */
public record TransferControls(boolean paused, Optional<Long> bytesPerSecond) {
  public static final long UNLIMITED = Long.MAX_VALUE;

  /** Any slower, and the other pod of a copy would take its link for dead. */
  private static final long SLOWEST = 64 << 10;

  /** The policy in kubernetes/base/policies.yaml repeats this pattern. */
  private static final Pattern RATE =
      Pattern.compile("([0-9]{1,12}(?:[.][0-9]{1,6})?) *(?:([kKmMgG])([iI])?)?B?(?:/s)?");

  public static TransferControls of(HasMetadata object) {
    return new TransferControls(
        Meta.flag(object, Annotations.PAUSED),
        Meta.annotation(object, Annotations.RATE_LIMIT).flatMap(TransferControls::parseRate));
  }

  /** Paused if either is, and with the other's limit if this has none. */
  public TransferControls or(Optional<? extends HasMetadata> fallback) {
    return fallback
        .map(TransferControls::of)
        .map(
            other ->
                new TransferControls(
                    paused || other.paused, bytesPerSecond.or(other::bytesPerSecond)))
        .orElse(this);
  }

  private static Optional<Long> parseRate(String text) {
    Matcher parts = RATE.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    int power =
        parts.group(2) == null ? 0 : "KMG".indexOf(parts.group(2).toUpperCase(Locale.ROOT)) + 1;
    double bytes =
        Double.parseDouble(parts.group(1)) * Math.pow(parts.group(3) == null ? 1000 : 1024, power);
    return Optional.of(bytes == 0 ? UNLIMITED : Math.max(SLOWEST, (long) bytes));
  }
}
