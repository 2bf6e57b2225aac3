package io.decant.runtime;

import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Duration;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;

/** Reads one setting at a time, and names the key when its value is wrong. */
public final class SettingsReader {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?([smh]?)");

  /** A setting that cannot be used. */
  public static final class InvalidSetting extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    InvalidSetting(String key, String value, String expected) {
      super("The setting " + key + " is \"" + value + "\" but must be " + expected + ".");
    }
  }

  private final Function<String, Optional<String>> values;

  public SettingsReader(Function<String, Optional<String>> values) {
    this.values = values;
  }

  public static SettingsReader of(Config config) {
    return new SettingsReader(key -> config.getOptionalValue(key, String.class));
  }

  public Optional<String> text(String key) {
    return values.apply(key).flatMap(Meta::text);
  }

  /** {@code parser} answers empty, or throws, for a value that is not what is {@code expected}. */
  public <T> Optional<T> parse(String key, String expected, Function<String, Optional<T>> parser) {
    return text(key)
        .map(
            value -> {
              try {
                return parser.apply(value).orElseThrow();
              } catch (IllegalArgumentException | ArithmeticException | NoSuchElementException _) {
                throw new InvalidSetting(key, value, expected);
              }
            });
  }

  public int integer(String key, int fallback, int least, int most) {
    return parse(
            key,
            "a whole number from " + least + " to " + most,
            value -> Optional.of(Integer.valueOf(value)).filter(n -> n >= least && n <= most))
        .orElse(fallback);
  }

  public Optional<String> choice(String key, String... choices) {
    return parse(
        key,
        "one of " + String.join(", ", choices),
        value -> Stream.of(choices).filter(value::equalsIgnoreCase).findFirst());
  }

  public Optional<Long> bytes(String key) {
    return parse(
        key,
        "a size such as 100Gi",
        value -> Optional.of(Sizes.bytes(new Quantity(value))).filter(bytes -> bytes > 0));
  }

  public Optional<Duration> duration(String key) {
    return parse(
        key,
        "a positive duration such as 30s, 5m or 1h",
        value -> Optional.of(parseDuration(value)).filter(Duration::isPositive));
  }

  private static Duration parseDuration(String value) {
    Matcher parts = DURATION.matcher(value.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new IllegalArgumentException(value);
    }
    long count = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "h" -> Duration.ofHours(count);
      case "m" -> Duration.ofMinutes(count);
      default -> Duration.ofSeconds(count);
    };
  }
}
