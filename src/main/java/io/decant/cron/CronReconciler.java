package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.decant.security.grant.Grants;
import io.decant.transfer.model.Source;
import io.decant.transfer.temporary.Temporaries;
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
  private final CustomResourceCaches resources;
  private final CacheViews views;
  private final Grants grants;
  private final CronAdmissionRule rule;
  private final SourcePoller poller;
  private final CronImports imports;
  private final ManagedDataSource managed;
  private final PinnedImports pins;
  private final Retention retention;
  private final AdvanceCopies advanceCopies;
  private final Temporaries temporaries;
  private final Writes writes;
  private final EventRecorder events;

  @Inject
  CronReconciler(
      WorkQueue queue,
      CustomResourceCaches resources,
      CacheViews views,
      Grants grants,
      CronAdmissionRule rule,
      SourcePoller poller,
      CronImports imports,
      ManagedDataSource managed,
      PinnedImports pins,
      Retention retention,
      AdvanceCopies advanceCopies,
      Temporaries temporaries,
      Writes writes,
      EventRecorder events) {
    this.queue = queue;
    this.resources = resources;
    this.views = views;
    this.grants = grants;
    this.rule = rule;
    this.poller = poller;
    this.imports = imports;
    this.managed = managed;
    this.pins = pins;
    this.retention = retention;
    this.advanceCopies = advanceCopies;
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
    var pass = new CronPass(found.get(), views.of(this, key), events);
    if (ApiErrors.outcomeOf(() -> advance(pass)) instanceof Outcome.Explained why) {
      boolean progressing = why.is(Reason.IMPORT_PROGRESSING);
      pass.condition(PROGRESSING, progressing, why.reason(), why.message());
      if (why instanceof Outcome.Waiting) {
        pass.condition(UP_TO_DATE, false, progressing ? why.reason() : "Outdated", why.message());
      } else {
        pass.fault(UP_TO_DATE, why);
        pass.wakeAt(pass.now().plus(AFTER_A_FAULT));
      }
    }
    return pass.finish(writes);
  }

  private Outcome advance(CronPass pass) {
    DataImportCron cron = pass.cron();
    grants.require(cron, rule.asked(cron), rule.demand(cron).required());
    DataSource dataSource = managed.claim(pass);
    Optional<Source.Stored> pinned = pins.of(cron, pass.view());
    if (pinned.isPresent()) {
      publish(pass, dataSource, pinned.get());
      temporaries.discard(cron, _ -> true);
      pass.condition(PROGRESSING, false, PinnedImports.REASON, "Nothing is imported or deleted.");
      pass.condition(
          UP_TO_DATE,
          false,
          PinnedImports.REASON,
          "The DataSource names "
              + pinned.get().describe()
              + " until you remove the annotation "
              + Annotations.PINNED_IMPORT
              + ".");
      return Outcome.done();
    }
    poller.advance(pass);
    Optional<SourceDigest> next = imports.next(pass);
    if (next.isEmpty()) {
      pass.condition(PROGRESSING, false, "NoImport", "No import is under way.");
      pass.condition(UP_TO_DATE, false, "NoDigest", "No poll has found the source's version yet.");
      return Outcome.done();
    }
    pass.importing(next);
    retention.abandonAllBut(pass, next.get().importOf(cron));
    Source.Stored complete = imports.complete(pass, next.get());
    publish(pass, dataSource, complete);
    if (!next.equals(pass.desired())) {
      return Reason.IMPORT_SCHEDULED.outcome("The source has changed again.");
    }
    pass.condition(PROGRESSING, false, "NoImport", "No import is under way.");
    pass.condition(UP_TO_DATE, true, UP_TO_DATE, "The DataSource names the latest version.");
    retention.collect(pass, complete);
    return Outcome.done();
  }

  private void publish(CronPass pass, DataSource dataSource, Source.Stored complete) {
    managed.point(pass, dataSource, complete);
    pass.published(complete);
    advanceCopies.advance(pass, complete);
  }
}
