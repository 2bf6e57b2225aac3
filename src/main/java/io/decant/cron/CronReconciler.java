package io.decant.cron;

import io.decant.access.Identity;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.Meta;
import io.decant.cluster.Changed;
import io.decant.cluster.Events;
import io.decant.cluster.Resources;
import io.decant.cluster.Views;
import io.decant.cluster.Writes;
import io.decant.plan.Origin;
import io.decant.plan.Pipeline;
import io.decant.plan.Temporaries;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reconciler;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;

/** Polls, imports, moves the DataSource and collects, in that order. */
@ApplicationScoped
public class CronReconciler implements Reconciler {
  private static final String PROGRESSING = "Progressing";
  private static final String UP_TO_DATE = "UpToDate";
  private static final Duration AFTER_A_FAULT = Duration.ofSeconds(30);

  private final WorkQueue queue;
  private final Resources resources;
  private final Views views;
  private final Identity identity;
  private final CronGate gate;
  private final Polling polling;
  private final Imports imports;
  private final ManagedSource managed;
  private final Retention retention;
  private final Temporaries temporaries;
  private final Writes writes;
  private final Events events;

  @Inject
  CronReconciler(
      WorkQueue queue,
      Resources resources,
      Views views,
      Identity identity,
      CronGate gate,
      Polling polling,
      Imports imports,
      ManagedSource managed,
      Retention retention,
      Temporaries temporaries,
      Writes writes,
      Events events) {
    this.queue = queue;
    this.resources = resources;
    this.views = views;
    this.identity = identity;
    this.gate = gate;
    this.polling = polling;
    this.imports = imports;
    this.managed = managed;
    this.retention = retention;
    this.temporaries = temporaries;
    this.writes = writes;
    this.events = events;
  }

  void onChange(@Observes @Changed HasMetadata object) {
    if (object instanceof DataImportCron) {
      queue.add(this, Meta.key(object));
    }
    Temporaries.ownerOf(object, DataImportCron.class).ifPresent(owner -> queue.add(this, owner));
  }

  @Override
  public Outcome reconcile(Key key) {
    views.forget(this, key);
    Optional<DataImportCron> found = resources.crons().get(key);
    if (found.isEmpty()) {
      temporaries.discardOrphans(DataImportCron.class, key);
      return Outcome.done();
    }
    if (Meta.deleting(found.get())) {
      return Outcome.done();
    }
    var round = new Round(found.get(), views.of(this, key), events);
    if (Pipeline.attempt(() -> advance(round)) instanceof Outcome.Explained why) {
      boolean progressing = why.reason().equals(Imports.PROGRESSING);
      round.condition(PROGRESSING, progressing, why.reason(), why.message());
      if (why instanceof Outcome.Waiting) {
        round.condition(UP_TO_DATE, false, progressing ? why.reason() : "Outdated", why.message());
      } else {
        round.fault(UP_TO_DATE, why.reason(), why.message());
        round.wakeAt(round.now().plus(AFTER_A_FAULT));
      }
    }
    return round.finish(writes);
  }

  private Outcome advance(Round round) {
    DataImportCron cron = round.cron();
    identity.grants().require(cron, gate.asked(cron), gate.demand(cron).required());
    DataSource dataSource = managed.claim(round);
    polling.advance(round);
    Optional<Digest> next = imports.next(round);
    if (next.isEmpty()) {
      round.condition(PROGRESSING, false, "NoImport", "No import is under way.");
      round.condition(UP_TO_DATE, false, "NoDigest", "No poll has found the source's version yet.");
      return Outcome.done();
    }
    round.importing(next);
    retention.abandonAllBut(round, next.get().importOf(cron));
    Origin.Stored complete = imports.complete(round, next.get());
    managed.point(round, dataSource, complete);
    round.published(complete);
    if (!next.equals(round.desired())) {
      return new Outcome.Waiting("ImportScheduled", "The source has changed again.");
    }
    round.condition(PROGRESSING, false, "NoImport", "No import is under way.");
    round.condition(UP_TO_DATE, true, UP_TO_DATE, "The DataSource names the latest version.");
    retention.collect(round, complete);
    return Outcome.done();
  }
}
