package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.kube.cache.Watches;
import io.decant.provision.LocalVolume;
import io.decant.runtime.Deadlines;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs trials side by side and judges them against undisturbed runs. They share one controller:
 * each that is due to crash is cut off at its own write, and one real restart then serves them all.
 */
final class FaultCampaign implements AutoCloseable {
  private static final Duration QUIET = Duration.ofMillis(1500);

  /** A trial that is yet to be run. */
  record Plan(Workflow workflow, Fault fault, int afterWrite) {}

  private final Lab lab;
  private final List<Class<?>> defects;
  private final FaultInjector injector;
  private final Map<Workflow, Trial> undisturbed = new EnumMap<>(Workflow.class);
  private final Map<Workflow, List<String>> expected = new EnumMap<>(Workflow.class);
  private final Map<String, Trial> byNamespace = new ConcurrentHashMap<>();
  private final Set<String> falseSuccesses = ConcurrentHashMap.newKeySet();
  private final SharedIndexInformer<PersistentVolumeClaim> claims;
  private Replica controller;
  private int struck;

  /** Runs each workflow undisturbed. */
  FaultCampaign(Lab lab, List<Workflow> workflows, List<Class<?>> defects)
      throws IOException, GeneralSecurityException {
    this.lab = lab;
    this.defects = defects;
    injector = new FaultInjector(lab);
    lab.agents().forEach(agent -> agent.interceptWith(injector));
    claims =
        lab.admin()
            .persistentVolumeClaims()
            .inAnyNamespace()
            .withField("metadata.name", "target")
            .inform(
                new ResourceEventHandler<PersistentVolumeClaim>() {
                  @Override
                  public void onAdd(PersistentVolumeClaim claim) {
                    inspect(claim);
                  }

                  @Override
                  public void onUpdate(PersistentVolumeClaim before, PersistentVolumeClaim claim) {
                    inspect(claim);
                  }

                  @Override
                  public void onDelete(PersistentVolumeClaim claim, boolean unknown) {
                    Trial trial = byNamespace.get(Meta.namespace(claim));
                    if (trial != null && trial.workflow().moves()) {
                      trial.scenario().tryToCreateEmptyTarget();
                    }
                  }
                });
    start();
    List<Trial> trials =
        begin(workflows.stream().map(workflow -> new Plan(workflow, Fault.NONE, 0)).toList());
    for (Trial trial : trials) {
      Await.until(trial.toString(), trial.scenario()::state, trial.workflow()::isDone);
    }
    awaitQuiet();
    for (Trial trial : trials) {
      undisturbed.put(trial.workflow(), trial);
      expected.put(trial.workflow(), trial.scenario().state());
    }
  }

  /** Every fault after every write of the undisturbed runs. */
  List<Plan> everyPlan() {
    List<Plan> plans = new ArrayList<>();
    undisturbed.forEach(
        (workflow, trial) -> {
          // A drain takes a node for each run, and its later writes are those of any move.
          int writes =
              Math.min(trial.writes().size(), workflow == Workflow.DRAIN ? 4 : Integer.MAX_VALUE);
          for (int write = 1; write <= writes; write++) {
            for (Fault fault : Fault.values()) {
              if (fault.appliesTo(workflow)) {
                plans.add(new Plan(workflow, fault, write));
              }
            }
          }
        });
    return plans;
  }

  /** How many faults have happened. */
  int struck() {
    return struck;
  }

  /** Returns what went wrong; a trial is given {@code patience} to end as it should. */
  List<String> run(List<Plan> plans, Duration patience)
      throws IOException, GeneralSecurityException {
    List<Trial> trials = begin(plans);
    Await.until(
        "every fault",
        () -> trials.stream().filter(trial -> !trial.disturbed() && !endedWell(trial)).toList(),
        List::isEmpty);
    controller.bean(Watches.class).resync();
    LockSupport.parkNanos(QUIET.toNanos());

    // The faults that the same controller must get over, and only then the restart, which would
    // mend anything.
    List<Trial> survivable = trials.stream().filter(trial -> !trial.fault().crashes()).toList();
    survivable.forEach(Trial::recover);
    if (survivable.stream().anyMatch(trial -> trial.fault() == Fault.DROPPED_EVENTS)) {
      controller.proxy().expireWatches();
    }
    List<String> findings = new ArrayList<>(judge(survivable, patience));
    controller.kill();
    trials.forEach(Trial::recover);
    start();
    trials.forEach(
        trial -> lab.simulation().armed.remove(trial.scenario().name(), Fault.WORKER_LATE));
    findings.addAll(judge(trials, patience));

    awaitQuiet();
    int writes = controller.proxy().writes().size();
    controller.bean(Watches.class).resync();
    awaitQuiet();
    controller.proxy().writes().stream()
        .skip(writes)
        .forEach(
            late ->
                injector
                    .trialOf(late.call())
                    .ifPresent(trial -> findings.add(trial + " still writes: " + late.call())));
    findings.addAll(judge(trials, Duration.ZERO));
    findings.addAll(falseSuccesses);
    struck += (int) trials.stream().filter(Trial::struck).count();
    return findings.stream().distinct().toList();
  }

  private void start() throws IOException, GeneralSecurityException {
    controller =
        new Replica(lab.plane(), "campaign", Deadlines.STANDARD, injector, defects).awaitLead();
  }

  private List<Trial> begin(List<Plan> plans) {
    List<Trial> trials;
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var prepared =
          plans.stream()
              .map(plan -> CompletableFuture.supplyAsync(() -> prepare(plan), threads))
              .toList();
      trials = prepared.stream().map(CompletableFuture::join).toList();
    }
    // A source's volume is marked as bound a moment after its claim.
    Await.until(
        "the sources",
        () ->
            trials.stream()
                .flatMap(trial -> trial.scenario().state().stream())
                .filter(line -> line.startsWith("PersistentVolume "))
                .allMatch(line -> line.contains(" Bound ")));
    trials.forEach(Trial::begin);
    return trials;
  }

  private Trial prepare(Plan plan) {
    var trial = new Trial(plan.workflow(), plan.fault(), plan.afterWrite(), new Scenario(lab));
    injector.enlist(trial);
    byNamespace.put(trial.scenario().name(), trial);
    plan.workflow().prepare(trial.scenario(), controller);
    return trial;
  }

  private List<String> judge(List<Trial> trials, Duration patience) {
    Instant deadline = Instant.now().plus(patience);
    List<Trial> open = new ArrayList<>(trials);
    open.removeIf(this::endedWell);
    while (!open.isEmpty() && Instant.now().isBefore(deadline)) {
      open.forEach(trial -> trial.scenario().retryIfTheSourceChanged());
      LockSupport.parkNanos(Duration.ofMillis(400).toNanos());
      open.removeIf(this::endedWell);
    }
    return open.stream()
        .map(trial -> Verdict.difference(trial, expected.get(trial.workflow())))
        .toList();
  }

  private boolean endedWell(Trial trial) {
    return Verdict.endedWell(trial, expected.get(trial.workflow()));
  }

  private void awaitQuiet() {
    Await.until(
        "the writes to end",
        () -> {
          int before = controller.proxy().writes().size();
          LockSupport.parkNanos(QUIET.toNanos());
          return controller.bean(WorkQueue.class).depth() == 0
              && controller.proxy().writes().size() == before;
        });
  }

  /**
   * No version of a target may claim success, or be bound by a populator, before its content is
   * right.
   */
  private void inspect(PersistentVolumeClaim target) {
    Trial trial = byNamespace.get(Meta.namespace(target));
    if (trial == null) {
      return;
    }
    if ((trial.workflow() == Workflow.PROVISION || trial.workflow() == Workflow.RESTORE_LOCAL)
        && Claims.bound(target)
        && lab.storage().stream()
            .anyMatch(
                stored ->
                    stored.spec().name().equals(LocalVolume.nameFor(target))
                        && !stored.state().wasMountable())) {
      falseSuccesses.add(trial + " bound its claim before the storage could be mounted");
    }
    if (trial.workflow().replacesClaim()) {
      inspectReplacement(trial, target);
      return;
    }
    boolean offered =
        Meta.annotation(target, Annotations.TRANSFER).orElse("").contains("\"state\":\"SUCCEEDED\"")
            || (!trial.fault().isTenants() && Meta.is(target, Annotations.STATE, "Succeeded"))
            || (target.getSpec().getDataSourceRef() != null
                && Claims.volumeName(target).isPresent());
    String content = lab.simulation().content(target);
    // A local volume may be gone by now.
    boolean gone = content.isEmpty() && trial.fault().deletes();
    if (offered
        && !gone
        && !trial.workflow().content().equals(content.replace(Simulation.REWRITTEN, ""))) {
      falseSuccesses.add(trial + " offered its claim for use while it held: " + content);
    }
  }

  /** From its first version on, the claim that takes another's place has all the data. */
  private void inspectReplacement(Trial trial, PersistentVolumeClaim target) {
    boolean replaces =
        trial.struck()
            && !Claims.volumeName(target).equals(Optional.of(trial.scenario().firstVolume()));
    String content = lab.simulation().content(target).replace(Simulation.REWRITTEN, "");
    if (replaces && !content.equals(trial.workflow().content())) {
      falseSuccesses.add(trial + " made its claim anew while that held: " + content);
    }
  }

  @Override
  public void close() {
    claims.close();
    controller.close();
  }
}
