package io.decant.lab;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.cluster.Deadlines;
import io.decant.cluster.Watches;
import io.decant.e2e.support.Await;
import io.decant.plan.State;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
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
final class Ordeal implements AutoCloseable {
  private static final Duration QUIET = Duration.ofMillis(1500);

  /** A trial that is yet to be run. */
  record Plan(Workflow workflow, Fault fault, int afterWrite) {}

  private final Lab lab;
  private final List<Class<?>> defects;
  private final Saboteur saboteur;
  private final Map<Workflow, Trial> undisturbed = new EnumMap<>(Workflow.class);
  private final Map<Workflow, List<String>> expected = new EnumMap<>(Workflow.class);
  private final Map<String, String> promised = new ConcurrentHashMap<>();
  private final Set<String> falseSuccesses = ConcurrentHashMap.newKeySet();
  private final SharedIndexInformer<PersistentVolumeClaim> claims;
  private Replica controller;
  private int struck;

  /** Runs each workflow undisturbed. */
  Ordeal(Lab lab, List<Workflow> workflows, List<Class<?>> defects)
      throws IOException, GeneralSecurityException {
    this.lab = lab;
    this.defects = defects;
    saboteur = new Saboteur(lab);
    lab.agent().guardWith(saboteur);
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
                  public void onDelete(PersistentVolumeClaim claim, boolean unknown) {}
                });
    start();
    List<Trial> trials =
        begin(workflows.stream().map(workflow -> new Plan(workflow, Fault.NONE, 0)).toList());
    for (Trial trial : trials) {
      Await.until(trial.toString(), trial.scene()::state, trial.workflow()::isDone);
    }
    awaitQuiet();
    for (Trial trial : trials) {
      undisturbed.put(trial.workflow(), trial);
      expected.put(trial.workflow(), trial.scene().state());
    }
  }

  /** Every fault after every write of the undisturbed runs. */
  List<Plan> everyPlan() {
    List<Plan> plans = new ArrayList<>();
    undisturbed.forEach(
        (workflow, trial) -> {
          for (int write = 1; write <= trial.writes().size(); write++) {
            for (Fault fault : EnumSet.complementOf(EnumSet.of(Fault.NONE))) {
              plans.add(new Plan(workflow, fault, write));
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
    findings.addAll(judge(trials, patience));

    awaitQuiet();
    int writes = controller.proxy().writes().size();
    controller.bean(Watches.class).resync();
    awaitQuiet();
    controller.proxy().writes().stream()
        .skip(writes)
        .forEach(
            late ->
                saboteur
                    .trialOf(late.call())
                    .ifPresent(trial -> findings.add(trial + " still writes: " + late.call())));
    findings.addAll(judge(trials, Duration.ZERO));
    findings.addAll(falseSuccesses);
    struck += (int) trials.stream().filter(Trial::struck).count();
    return findings.stream().distinct().toList();
  }

  private void start() throws IOException, GeneralSecurityException {
    controller =
        new Replica(lab.plane(), "ordeal", Deadlines.STANDARD, saboteur, defects).awaitLead();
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
                .flatMap(trial -> trial.scene().state().stream())
                .filter(line -> line.startsWith("PersistentVolume "))
                .allMatch(line -> line.contains(" Bound ")));
    trials.forEach(Trial::begin);
    return trials;
  }

  private Trial prepare(Plan plan) {
    var trial = new Trial(plan.workflow(), plan.fault(), plan.afterWrite(), new Scene(lab));
    saboteur.enlist(trial);
    promised.put(trial.scene().name(), plan.workflow().content());
    plan.workflow().prepare(trial.scene(), controller);
    return trial;
  }

  private List<String> judge(List<Trial> trials, Duration patience) {
    Instant deadline = Instant.now().plus(patience);
    List<Trial> open = new ArrayList<>(trials);
    open.removeIf(this::endedWell);
    while (!open.isEmpty() && Instant.now().isBefore(deadline)) {
      LockSupport.parkNanos(Duration.ofMillis(400).toNanos());
      open.removeIf(this::endedWell);
    }
    return open.stream().map(this::difference).toList();
  }

  private boolean endedWell(Trial trial) {
    return trial.scene().state().equals(wanted(trial));
  }

  private List<String> wanted(Trial trial) {
    return trial.struck() && trial.fault().deletes()
        ? trial.withoutRequest()
        : expected.get(trial.workflow());
  }

  private String difference(Trial trial) {
    List<String> found = trial.scene().state();
    List<String> extra = new ArrayList<>(found);
    wanted(trial).forEach(extra::remove);
    List<String> missing = new ArrayList<>(wanted(trial));
    found.forEach(missing::remove);
    return trial + "\n  unexpected: " + extra + "\n  missing: " + missing;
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
    boolean offered =
        State.of(target).equals(Optional.of(State.SUCCEEDED))
            || (target.getSpec().getDataSourceRef() != null
                && Claims.volumeName(target).isPresent());
    String wanted = promised.get(Meta.namespace(target));
    if (offered && wanted != null && !wanted.equals(lab.world().content(target))) {
      falseSuccesses.add(
          Meta.key(target) + " was offered for use while it held: " + lab.world().content(target));
    }
  }

  @Override
  public void close() {
    claims.close();
    controller.close();
  }
}
