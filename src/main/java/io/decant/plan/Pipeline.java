package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.cluster.ApiErrors;
import io.decant.cluster.Events;
import io.decant.cluster.Patch;
import io.decant.cluster.Settings;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Takes a transfer one step on: request, plan, phases. */
@ApplicationScoped
public class Pipeline {
  /** The reasons for which a storage system's own clone counts as failing. */
  private static final Set<String> STORAGE_FAULTS = Set.of("ProvisioningFailed", "SnapshotFailed");

  private final Survey survey;
  private final Planner planner;
  private final Handover handover;
  private final Temporaries temporaries;
  private final Events events;
  private final Settings settings;
  private final Map<Stage, Phase> phases;

  @Inject
  Pipeline(
      Survey survey,
      Planner planner,
      Handover handover,
      Temporaries temporaries,
      Events events,
      Settings settings,
      Instance<Phase> phases) {
    this.survey = survey;
    this.planner = planner;
    this.handover = handover;
    this.temporaries = temporaries;
    this.events = events;
    this.settings = settings;
    this.phases = phases.stream().collect(Collectors.toMap(Phase::stage, phase -> phase));
  }

  static String finalizer(boolean cloning) {
    return cloning ? "cdi.kubevirt.io/clonePopulator" : "decant.io/import";
  }

  Outcome advance(Transfer transfer) {
    if (!transfer.ask().inPlace()) {
      Optional<Outcome> handingOver = handover.resume(transfer);
      if (handingOver.isPresent()) {
        return handingOver.get();
      }
    }
    Request request = read(transfer);
    transfer.note(Annotations.SOURCE, request.origin().describe());
    transfer.inherit(survey.inheritedLabels(request.origin(), transfer.view()));
    Plan plan =
        planner.plan(
            survey.facts(transfer.claim(), transfer.ask().inPlace(), request, transfer.view()));
    commit(transfer, request, plan);
    Work work = new Work(transfer, request, plan);
    temporaries.discardOutdated(work.owner());
    for (Plan.Step step : plan.steps()) {
      transfer.note(Annotations.PHASE, step.stage().text());
      // An upload is announced when its worker is ready for it.
      if (step.stage() != Stage.UPLOAD) {
        events.normal(
            work.target(), step.stage().activity(), "Phase " + step.stage().text() + " has begun.");
      }
      Outcome outcome =
          attempt(
              () -> Objects.requireNonNull(phases.get(step.stage())).advance(work, step.slot()));
      if (outcome instanceof Outcome.Retry fault && STORAGE_FAULTS.contains(fault.reason())) {
        return fallBack(work, fault);
      }
      if (!outcome.isDone()) {
        return outcome;
      }
    }
    return Outcome.done();
  }

  /** Turns a halt, or a refusal by the API server, into the outcome that the user is shown. */
  public static Outcome attempt(Supplier<Outcome> step) {
    try {
      return step.get();
    } catch (Halt halt) {
      return halt.outcome();
    } catch (KubernetesClientException refusal) {
      if (ApiErrors.isStale(refusal)) {
        throw refusal;
      }
      return ApiErrors.explain(refusal);
    }
  }

  private Request read(Transfer transfer) {
    try {
      return transfer.ask().adapter().read(transfer.claim(), transfer.view());
    } catch (Halt halt) {
      // Nothing may go on for a request that has become invalid or lost its authorization.
      temporaries.discard(transfer.claim(), _ -> true);
      transfer.note(Annotations.PHASE, null);
      throw halt;
    }
  }

  /** The finalizer and the choice are on the claim before anything is made for it. */
  private void commit(Transfer transfer, Request request, Plan plan) {
    PersistentVolumeClaim before = transfer.claim();
    boolean undecided = plan.strategy().isPresent() && !Meta.has(before, Annotations.CLONE_TYPE);
    if (undecided) {
      transfer.note(Annotations.CLONE_TYPE, plan.strategy().get().text());
      transfer.note(Annotations.THROUGH_SNAPSHOT, plan.readsRestoredClaim() ? true : null);
      transfer.note(
          Annotations.CLONE_FALLBACK_REASON,
          plan.fallback().map(Plan.Fallback::message).orElse(null));
    }
    Patch finalizer = new Patch().withFinalizer(before, finalizer(transfer.ask().cloning()));
    if (undecided || !finalizer.isEmpty()) {

      transfer.save(finalizer);
      String reason = transfer.verb() + "Scheduled";
      events.normal(before, reason, "Filling the claim from " + request.origin().describe() + ".");
      plan.fallback()
          .ifPresent(fallback -> events.warning(before, fallback.reason(), fallback.message()));
    }
  }

  /**
   * Switches to a copy once the storage system has been failing for as long as the setting allows.
   */
  private Outcome fallBack(Work work, Outcome.Retry fault) {
    if (work.plan().strategy().orElse(Strategy.COPY) == Strategy.COPY || work.source().snapshot()) {
      return fault;
    }
    if (settings.cloneFallbackAfter().isEmpty()) {
      return new Outcome.Retry(
          fault.reason(),
          fault.message()
              + " The setting decant.clone.fallback.after would let Decant copy instead.");
    }
    Instant began =
        temporaries.of(PersistentVolumeClaim.class, Meta.key(work.target())).stream()
            .map(Meta::created)
            .min(Comparator.naturalOrder())
            .orElseGet(Instant::now);
    Duration left =
        Duration.between(Instant.now(), began.plus(settings.cloneFallbackAfter().get()));
    if (left.isPositive()) {
      return new Outcome.Retry(fault.reason(), fault.message(), left);
    }
    String message =
        "The data is copied, because the storage system kept failing: " + fault.message();
    work.transfer().note(Annotations.CLONE_TYPE, Strategy.COPY.text());
    work.transfer().note(Annotations.CLONE_FALLBACK_REASON, message);
    work.transfer().save();
    events.warning(work.target(), "CloneStrategyFailed", message);
    return Waits.cleanup();
  }
}
