package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.DataImportCron;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.kube.cache.CacheView;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.decant.transfer.model.Source;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One pass over one DataImportCron. It gathers what the pass learns, so that a single write records
 * it.
 */
final class CronPass {
  private final DataImportCron cron;
  private final CacheView view;
  private final EventRecorder events;
  private final DataImportCron.Status before;
  private final Instant now = Instant.now();
  private final String stamp = now.truncatedTo(ChronoUnit.SECONDS).toString();
  private final Map<String, @Nullable String> annotations = new HashMap<>();
  private final Map<String, Condition> conditions = new TreeMap<>();
  private Optional<SourceDigest> desired;
  private Optional<SourceDigest> current;
  private Optional<Instant> wake = Optional.empty();
  private @Nullable String lastPoll;
  private @Nullable String lastMove;
  private @Nullable NamespacedName latest;
  private @Nullable String format;

  CronPass(DataImportCron cron, CacheView view, EventRecorder events) {
    this.cron = cron;
    this.view = view;
    this.events = events;
    this.before = cron.status();
    desired = SourceDigest.parse(Meta.annotations(cron).get(DataImportCron.DESIRED_DIGEST));
    current =
        Objects.requireNonNullElse(before.currentImports(), List.<DataImportCron.Import>of())
            .stream()
            .findFirst()
            .flatMap(named -> SourceDigest.parse(named.digest()));
    lastPoll = before.lastExecutionTimestamp();
    lastMove = before.lastImportTimestamp();
    latest = before.lastImportedPVC();
    format = before.sourceFormat();
    Objects.requireNonNullElse(before.conditions(), List.<Condition>of())
        .forEach(old -> conditions.put(String.valueOf(old.type()), old));
  }

  DataImportCron cron() {
    return cron;
  }

  CacheView view() {
    return view;
  }

  Instant now() {
    return now;
  }

  /** The source's version at the last poll that found one. */
  Optional<SourceDigest> desired() {
    return desired;
  }

  /** The current import, unless the DataSource names it already. */
  Optional<SourceDigest> importing() {
    return current.filter(
        digest -> latest == null || !latest.name().equals(digest.importOf(cron).name()));
  }

  void importing(Optional<SourceDigest> digest) {
    current = digest;
  }

  Optional<Instant> lastPoll() {
    return instant(lastPoll);
  }

  Optional<Instant> lastMove() {
    return instant(lastMove);
  }

  void polled(Optional<SourceDigest> found) {
    lastPoll = stamp;
    desired = found.isPresent() ? found : desired;
    found.ifPresent(digest -> annotations.put(DataImportCron.DESIRED_DIGEST, digest.text()));
    annotations.put(Annotations.POLL_NOW, null);
  }

  /** The DataSource names this import. */
  void published(Source.Stored complete) {
    var name = new NamespacedName(complete.key().namespace(), complete.key().name());
    String kept = complete.snapshot() ? "snapshot" : "pvc";
    if (!name.equals(latest) || !kept.equals(format)) {
      lastMove = stamp;
      events.normal(cron, "DataSourceUpdated", "The DataSource names " + complete.describe() + ".");
    }
    latest = name;
    format = kept;
  }

  boolean held(String type) {
    Condition condition = conditions.get(type);
    return condition != null && condition.holds();
  }

  void condition(String type, boolean holds, String reason, String message) {
    conditions.put(type, Condition.of(before.conditions(), type, holds, reason, message));
  }

  void removeCondition(String type) {
    conditions.remove(type);
  }

  void fault(String type, Outcome.Explained why) {
    String message = Remedies.appendTo(why);
    condition(type, false, why.reason(), message);
    events.warning(cron, why.reason(), message);
  }

  void wakeAt(Instant time) {
    wake = Optional.of(wake.filter(time::isAfter).orElse(time));
  }

  /** Writes what has changed, and says when the next pass is wanted. */
  Outcome finish(Writes writes) {
    var status =
        new DataImportCron.Status(
            current
                .map(
                    digest ->
                        List.of(
                            new DataImportCron.Import(digest.importOf(cron).name(), digest.text())))
                .orElse(null),
            latest,
            lastPoll,
            lastMove,
            format,
            List.copyOf(conditions.values()));
    writes.patch(
        cron,
        new Patch().annotations(cron, annotations).change(cron.getStatus(), status, "status"));
    return wake.<Outcome>map(
            time ->
                Reason.SCHEDULED.outcome(
                    "The next pass is at " + time + ".", Duration.between(now, time)))
        .orElseGet(Outcome::done);
  }

  private static Optional<Instant> instant(@Nullable String text) {
    try {
      return Meta.text(text).map(Instant::parse);
    } catch (DateTimeParseException edited) {
      return Optional.empty();
    }
  }
}
