package io.decant.transfer;

import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.kube.ApiErrors;
import io.decant.kube.Pods;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Patch;
import io.decant.local.claim.GroupPlacement;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Settings;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.PhaseName;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.Waits;
import io.decant.transfer.phase.Phase;
import io.decant.transfer.phase.VolumeRebinder;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.plan.FactCollector;
import io.decant.transfer.plan.PhaseContext;
import io.decant.transfer.plan.Plan;
import io.decant.transfer.plan.Planner;
import io.decant.transfer.pod.ProgressReader;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.status.Transfer;
import io.decant.transfer.temporary.Temporaries;
import io.decant.transfer.temporary.TemporaryDependencies;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Takes a transfer one step on: request, plan, phases. */
@ApplicationScoped
public class Pipeline {
  private final FactCollector factCollector;
  private final CloneSources sources;
  private final Planner planner;
  private final VolumeRebinder rebinder;
  private final Temporaries temporaries;
  private final TemporaryDependencies dependencies;
  private final ReleaseMigration migration;
  private final CopyFallback fallback;
  private final EventRecorder events;
  private final GroupPlacement groups;
  private final Settings settings;
  private final Map<PhaseName, Phase> phases;

  @Inject
  Pipeline(
      FactCollector factCollector,
      CloneSources sources,
      Planner planner,
      VolumeRebinder rebinder,
      Temporaries temporaries,
      TemporaryDependencies dependencies,
      ReleaseMigration migration,
      CopyFallback fallback,
      EventRecorder events,
      GroupPlacement groups,
      Settings settings,
      Instance<Phase> phases) {
    this.factCollector = factCollector;
    this.sources = sources;
    this.planner = planner;
    this.rebinder = rebinder;
    this.temporaries = temporaries;
    this.dependencies = dependencies;
    this.migration = migration;
    this.fallback = fallback;
    this.events = events;
    this.groups = groups;
    this.settings = settings;
    this.phases = phases.stream().collect(Collectors.toMap(Phase::name, phase -> phase));
  }

  Outcome advance(Transfer transfer) {
    if (!transfer.record().inPlace()) {
      Optional<Outcome> rebinding = rebinder.resume(transfer);
      if (rebinding.isPresent()) {
        return rebinding.get();
      }
    }
    Request request = read(transfer);
    resolve(transfer, request.source());
    migration.apply(transfer);
    if (transfer.controls().paused()) {
      return pause(transfer);
    }
    selectNode(transfer, request.source());
    if (dependencies.broken(transfer.owner())) {
      transfer.beginNewAttempt();
    }
    temporaries.discardOutdated(transfer.owner());
    Plan plan =
        planner.plan(
            factCollector.facts(
                transfer.claim(),
                transfer.record().inPlace(),
                request,
                transfer.record().choice(),
                transfer.view()));
    commit(transfer, request, plan);
    var context = new PhaseContext(transfer, request, plan, settings.namespace());
    for (Plan.Step step : plan.steps()) {
      transfer.update(next -> next.phase(step.phase()));
      // An upload is announced when its worker is ready for it.
      if (step.phase() != PhaseName.UPLOAD) {
        events.normal(
            context.target(),
            step.phase().activity(),
            "Phase " + step.phase().text() + " has begun.");
      }
      Outcome outcome =
          ApiErrors.outcomeOf(
              () -> Objects.requireNonNull(phases.get(step.phase())).advance(context, step.role()));
      if (!outcome.isDone()) {
        return fallback.review(context, outcome);
      }
    }
    return Outcome.done();
  }

  /** Only the pods go. The attempt stays, so the next worker finds its checkpoint. */
  private Outcome pause(Transfer transfer) {
    transfer.updateWorker(
        worker -> worker.withReady(false).inPhase(worker.phase() == null ? null : Pods.PENDING));
    transfer.update(next -> next.lastFault(null));
    // Nothing wakes a node copy when one of its clones goes on.
    boolean shared = transfer.summary().adapter().way() == RequestAdapter.Way.NODE_COPY;
    Outcome paused = Waits.paused(shared ? ProgressReader.PERIOD : null);
    transfer.finish(paused);
    temporaries.discard(transfer.claim(), Pod.class::isInstance);
    return paused;
  }

  /** For a local claim that waits for no pod, before anything is made for it. */
  private void selectNode(Transfer transfer, Source source) {
    PersistentVolumeClaim claim = transfer.claim();
    if (TransferKind.finalizerOn(claim).isPresent()
        || transfer.summary().adapter().way().isOwn()
        || factCollector.awaitsConsumer(claim)) {
      return;
    }
    // A clone in place, or by a strategy of its own choice, makes no use of a node copy.
    Optional<GroupPlacement.CloneOrigin> origin =
        source instanceof Source.Stored stored
                && !transfer.record().inPlace()
                && ClaimOptions.of(claim).cloneType().isEmpty()
            ? sources.localOrigin(stored, transfer.view())
            : Optional.empty();
    Map<String, String> choice = groups.choose(claim, origin);
    if (!choice.isEmpty()) {
      transfer.save(new Patch().annotations(claim, choice));
    }
  }

  private Request read(Transfer transfer) {
    try {
      return transfer
          .summary()
          .adapter()
          .read(transfer.claim(), transfer.record().pinnedSource(), transfer.view());
    } catch (Halt halt) {
      // Nothing may go on for a request that has become invalid or lost its authorization.
      temporaries.discard(transfer.claim(), _ -> true);
      transfer.update(next -> next.phase(null).lastFault(null));
      throw halt;
    }
  }

  /** Records the source. Another object under its name shares nothing with what was read so far. */
  private void resolve(Transfer transfer, Source source) {
    Source.Stored stored = source instanceof Source.Stored named ? named : null;
    Optional<? extends HasMetadata> object =
        stored == null ? Optional.empty() : sources.find(stored, transfer.view());
    TransferRecord.ResolvedSource before = transfer.record().source();
    String earlier = before == null ? null : before.uid();
    String uid = object.map(Meta::uid).orElse(earlier);
    transfer.update(
        next -> next.source(new TransferRecord.ResolvedSource(source.describe(), stored, uid)));
    if (transfer.record().choice() != null && !Objects.equals(uid, earlier)) {
      transfer.beginNewAttempt();
      transfer.update(next -> next.choice(null).phase(null));
    }
    object.map(Labels::instanceHints).ifPresent(transfer::inherit);
  }

  /** The finalizer, the attempt and the choice are on the claim before anything is made for it. */
  private void commit(Transfer transfer, Request request, Plan plan) {
    TransferKind kind = transfer.record().kind();
    boolean choosing = transfer.record().choice() == null && plan.strategy().isPresent();
    if (choosing) {
      transfer.update(next -> next.choice(plan.choice().orElseThrow()));
    }
    Patch finalizer = new Patch().withFinalizer(transfer.claim(), kind.finalizer());
    boolean scheduled = choosing || !finalizer.isEmpty();
    transfer.save(finalizer);
    if (scheduled) {
      events.normal(
          transfer.claim(),
          kind.verb() + "Scheduled",
          "Filling the claim from " + request.source().describe() + ".");
      plan.fallback()
          .ifPresent(why -> events.warning(transfer.claim(), why.reason(), why.message()));
    }
  }
}
