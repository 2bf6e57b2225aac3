package io.decant.cron;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.decant.reconcile.Reason;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** When to poll, in the notation of a Kubernetes CronJob. */
interface Schedule {
  Pattern ZONE = Pattern.compile("(?i)(?:CRON_)?TZ=(\\S+)\\s+(.*)");
  Pattern EVERY = Pattern.compile("@EVERY ((?:\\d{1,6}[HMS])+)");
  Duration SHORTEST = Duration.ofSeconds(5);
  Map<String, String> NICKNAMES =
      Map.of(
          "@YEARLY", "0 0 1 1 *",
          "@ANNUALLY", "0 0 1 1 *",
          "@MONTHLY", "0 0 1 * *",
          "@WEEKLY", "0 0 * * 0",
          "@DAILY", "0 0 * * *",
          "@MIDNIGHT", "0 0 * * *",
          "@HOURLY", "0 * * * *");

  /** Empty if there is no later time. */
  Optional<Instant> after(Instant last);

  /** Halts if the text is no schedule. A blank one never comes due. */
  static Schedule parse(String text) {
    try {
      Matcher zoned = ZONE.matcher(text.strip());
      return zoned.matches()
          ? parse(zoned.group(2), ZoneId.of(zoned.group(1)))
          : parse(text, ZoneOffset.UTC);
    } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException malformed) {
      throw Reason.INVALID_REQUEST.halt(
          "The schedule \""
              + text
              + "\" must be five cron fields, a name such as @daily, or such as @every 6h: "
              + malformed.getMessage());
    }
  }

  private static Schedule parse(String text, ZoneId zone) {
    String plain = text.strip().replaceAll("\\s+", " ").replace('?', '*').toUpperCase(Locale.ROOT);
    if (plain.isEmpty()) {
      return _ -> Optional.empty();
    }
    Matcher every = EVERY.matcher(plain);
    if (every.matches()) {
      Duration period = Duration.parse("PT" + every.group(1));
      if (period.compareTo(SHORTEST) < 0) {
        throw new IllegalArgumentException("the shortest period is " + SHORTEST.toSeconds() + "s");
      }
      return last -> Optional.of(last.plus(period));
    }
    var parser = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    ExecutionTime times = ExecutionTime.forCron(parser.parse(NICKNAMES.getOrDefault(plain, plain)));
    return last -> times.nextExecution(last.atZone(zone)).map(ZonedDateTime::toInstant);
  }
}
