package io.decant.cron;

import io.decant.api.DataImportCron;
import io.decant.api.Meta;
import io.decant.cluster.Digests;
import io.decant.cluster.WorkerPod;
import io.decant.plan.Image;
import io.decant.plan.Origin;
import io.decant.plan.Owner;
import io.decant.plan.Sources;
import io.decant.plan.Temporaries;
import io.decant.plan.Waits;
import io.decant.plan.phase.ImageAccess;
import io.decant.plan.phase.Workers;
import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the source's version when that is due, and records it on the DataImportCron. */
@ApplicationScoped
class Polling {
  static final String POLLED = "Polled";
  private static final Duration RETRY = Duration.ofMinutes(5);

  private final Workers workers;
  private final ImageAccess access;
  private final Sources sources;
  private final Temporaries temporaries;

  @Inject
  Polling(Workers workers, ImageAccess access, Sources sources, Temporaries temporaries) {
    this.workers = workers;
    this.access = access;
    this.sources = sources;
    this.temporaries = temporaries;
  }

  void advance(Round round) {
    DataImportCron cron = round.cron();
    var owner =
        new Owner(
            cron,
            Digests.of(
                round.lastPoll(), cron.getSpec().template(), new Template(cron).checksumUrl()),
            round.view());
    temporaries.discardOutdated(owner);
    Optional<Instant> due = due(round);
    if (due.isEmpty() || due.get().isAfter(round.now())) {
      due.ifPresent(round::wakeAt);
      return;
    }
    try {
      round.polled(Optional.of(version(new Template(cron), owner)));
      round.condition(POLLED, true, POLLED, "The last poll found the source's version.");
    } catch (Halt halt) {
      Outcome.Explained why = halt.outcome();
      if (!(why instanceof Outcome.Waiting)) {
        round.polled(Optional.empty());
      }
      if (!Waits.routine(why.reason())) {
        // When the next try comes is for the schedule to say, not the errand.
        round.fault(
            POLLED, why.reason(), why.message().replaceFirst(" The next try is at \\S+$", ""));
      }
    }
  }

  /** The first poll is at once, and the one after a failure is soon. */
  private static Optional<Instant> due(Round round) {
    String schedule = round.cron().getSpec().schedule();
    Optional<Instant> last = round.lastPoll();
    if (Meta.has(round.cron(), DataImportCron.POLL_NOW)
        || (last.isEmpty() && !schedule.isBlank())) {
      return Optional.of(round.now());
    }
    Optional<Instant> again =
        last.filter(_ -> !round.held(POLLED)).map(failed -> failed.plus(RETRY));
    return Stream.concat(last.flatMap(Schedule.parse(schedule)::after).stream(), again.stream())
        .min(Comparator.naturalOrder());
  }

  private Digest version(Template template, Owner owner) {
    if (template.origin() instanceof Origin.Stored claim) {
      return new Digest("uid:" + Meta.uid(sources.readyClaim(claim, owner.view())));
    }
    Image image = (Image) template.origin();
    Key key = new Key(Meta.namespace(template.cron()), "poll-" + owner.uid());
    Report report =
        workers.errand(
            owner,
            key,
            () -> {
              WorkerPod pod =
                  Workers.draft(key, "cdi-source-poller", template.cron(), template.request());
              // A node cannot be asked for a digest, so the worker asks the registry itself.
              ImageSource source =
                  access.provide(image.withPull(image.architecture(), false), template.cron(), pod);
              return new Workers.Launch(
                  pod, new Job.Poll(source, template.checksumUrl().orElse(null)));
            });
    return Digest.parse(report.labels().get(Job.Poll.DIGEST))
        .orElseThrow(() -> Halt.retry("NoDigest", "Pod " + key.name() + " reported no digest."));
  }
}
