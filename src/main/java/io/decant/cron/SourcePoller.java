package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.DataImportCron;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Digests;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.model.Source;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.pod.ImageAccess;
import io.decant.transfer.pod.ShortJobs;
import io.decant.transfer.pod.WorkerPod;
import io.decant.transfer.pod.WorkerPods;
import io.decant.transfer.temporary.Temporaries;
import io.decant.transfer.temporary.TemporaryOwner;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the source's version when that is due, and records it on the DataImportCron. */
@ApplicationScoped
class SourcePoller {
  static final String POLLED = "Polled";
  private static final Duration RETRY = Duration.ofMinutes(5);

  private final ShortJobs jobs;
  private final WorkerPods workers;
  private final ImageAccess access;
  private final CloneSources sources;
  private final Temporaries temporaries;

  @Inject
  SourcePoller(
      ShortJobs jobs,
      WorkerPods workers,
      ImageAccess access,
      CloneSources sources,
      Temporaries temporaries) {
    this.jobs = jobs;
    this.workers = workers;
    this.access = access;
    this.sources = sources;
    this.temporaries = temporaries;
  }

  void advance(CronPass pass) {
    DataImportCron cron = pass.cron();
    var owner =
        new TemporaryOwner(
            cron,
            Digests.of(
                pass.lastPoll(), cron.getSpec().template(), new ImportTemplate(cron).checksumUrl()),
            pass.view());
    temporaries.discardOutdated(owner);
    Optional<Instant> due = due(pass);
    if (due.isEmpty() || due.get().isAfter(pass.now())) {
      due.ifPresent(pass::wakeAt);
      return;
    }
    try {
      pass.polled(Optional.of(version(new ImportTemplate(cron), owner)));
      pass.condition(POLLED, true, POLLED, "The last poll found the source's version.");
    } catch (Halt halt) {
      Outcome.Explained why = halt.outcome();
      if (!(why instanceof Outcome.Waiting)) {
        pass.polled(Optional.empty());
      }
      if (!Reason.routine(why.reason())) {
        pass.fault(POLLED, why);
      }
    }
  }

  /** The first poll is at once, and the one after a failure is soon. */
  private static Optional<Instant> due(CronPass pass) {
    String schedule = pass.cron().getSpec().schedule();
    Optional<Instant> last = pass.lastPoll();
    if (Meta.has(pass.cron(), Annotations.POLL_NOW) || (last.isEmpty() && !schedule.isBlank())) {
      return Optional.of(pass.now());
    }
    Optional<Instant> again =
        last.filter(_ -> !pass.held(POLLED)).map(failed -> failed.plus(RETRY));
    return Stream.concat(last.flatMap(Schedule.parse(schedule)::after).stream(), again.stream())
        .min(Comparator.naturalOrder());
  }

  private SourceDigest version(ImportTemplate template, TemporaryOwner owner) {
    if (template.origin() instanceof Source.Stored claim) {
      return new SourceDigest("uid:" + Meta.uid(sources.readyClaim(claim, owner.view())));
    }
    RemoteImage image = (RemoteImage) template.origin();
    Key key = new Key(Meta.namespace(template.cron()), "poll-" + owner.uid());
    Report report = jobs.run(owner, key, image, () -> launch(template, image, key));
    Optional<String> digest =
        image.nodePull()
            ? workers
                .find(owner, key)
                .flatMap(WorkerPod::pulledImage)
                .map(id -> id.substring(id.indexOf('@') + 1))
            : Optional.ofNullable(report.labels().get(Job.Poll.DIGEST));
    return digest
        .flatMap(SourceDigest::parse)
        .orElseThrow(() -> Reason.NO_DIGEST.halt("Pod " + key.name() + " reported no digest."));
  }

  /**
   * Only the node may have the credentials for an image that it is to pull, so it pulls to poll.
   */
  private WorkerPods.Launch launch(ImportTemplate template, RemoteImage image, Key key) {
    WorkerPod pod = WorkerPods.draft(key, "cdi-source-poller", template.cron(), template.request());
    ImageSource source = access.provide(image, template.cron(), pod);
    return new WorkerPods.Launch(
        pod,
        image.nodePull()
            ? new Job.Mount()
            : new Job.Poll(source, template.checksumUrl().orElse(null)));
  }
}
