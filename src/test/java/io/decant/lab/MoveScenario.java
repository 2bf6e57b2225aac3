package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Drafts the requests that give the claim {@code target} a volume which has data already. */
record MoveScenario(Lab lab, Scenario scenario) {
  static final String WORKLOAD = "workload";

  /** What a running workload has written, until it stops. */
  static final String UNFINISHED = "unfinished";

  private static final AtomicInteger NODES = new AtomicInteger();

  void draftMoveToOtherNode() {
    scenario.createFilled("target", "local", "", "gold");
    draftMove("nodeName: " + Lab.OTHER_NODE);
  }

  /** The workload stops once the move waits for it. */
  void draftMoveOfClaimInUse() {
    scenario.createFilled("target", "snapshot", "", UNFINISHED);
    startPod(WORKLOAD);
    draftMove("storageClassName: copy");
  }

  void draftDrain() {
    String node = "drained-" + NODES.incrementAndGet();
    lab.create(
        "",
        "{apiVersion: v1, kind: Node, metadata: {name: %s}, spec: {unschedulable: true}, status: {conditions: [{type: Ready, status: 'True'}]}}"
            .formatted(node));
    try {
      lab.startAgent(node);
    } catch (IOException fault) {
      throw new UncheckedIOException(fault);
    }
    scenario.createFilled("target", "local", Annotations.SELECTED_NODE + ": " + node, "gold");
    scenario.draft(
        "{apiVersion: decant.io/v1beta1, kind: NodeDrain, metadata: {name: %s}, spec: {nodeName: %s}}"
            .formatted(scenario.name(), node));
  }

  void draftClaimTransfer() {
    scenario.createFilled("golden", "local", "", "gold");
    draftTransfer("PersistentVolumeClaim");
  }

  void draftDataVolumeTransfer(Replica admitting) {
    scenario.draftDataVolume(
        admitting, "http: {url: 'http://images.invalid/disk'}", "copy", "1Mi", "");
    scenario.createAs("golden");
    Await.until(
        "the import",
        scenario::state,
        state ->
            state.size() == 3
                && state.getFirst().contains("Succeeded")
                && state.getLast().contains("finalizers []"));
    draftTransfer("DataVolume");
  }

  /**
   * A pod that the scheduler had placed already. As under a kubelet, it writes only if the claim
   * has its volume.
   */
  boolean restartWorkload() {
    startPod(WORKLOAD + "-again");
    PersistentVolumeClaim claim =
        lab.admin().persistentVolumeClaims().inNamespace(scenario.name()).withName("target").get();
    Optional<PersistentVolume> volume =
        Optional.ofNullable(claim)
            .flatMap(Claims::volumeName)
            .map(name -> lab.admin().persistentVolumes().withName(name).get())
            .filter(found -> Claims.reservedFor(found, claim));
    volume.ifPresent(
        found -> lab.simulation().write(Meta.name(found), "gold" + Simulation.REWRITTEN));
    return volume.isPresent();
  }

  void stopRestartedWorkload() {
    lab.admin()
        .pods()
        .inNamespace(scenario.name())
        .withName(WORKLOAD + "-again")
        .withGracePeriod(0)
        .delete();
  }

  private void startPod(String name) {
    lab.create(
        scenario.name(),
        """
        {apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {nodeName: lab,
          containers: [{name: main, image: never-run, volumeMounts: [{name: disk, mountPath: /disk}]}],
          volumes: [{name: disk, persistentVolumeClaim: {claimName: target}}]}}
        """
            .formatted(name));
  }

  private void draftMove(String destination) {
    scenario.draft(
        "{apiVersion: decant.io/v1beta1, kind: VolumeMove, metadata: {name: move}, spec: {claimName: target, %s}}"
            .formatted(destination));
  }

  private void draftTransfer(String kind) {
    scenario.draft(
        "{apiVersion: cdi.kubevirt.io/v1beta1, kind: ObjectTransfer, metadata: {name: %s}, spec: {source: {kind: %s, namespace: %1$s, name: golden}, target: {name: target}}}"
            .formatted(scenario.name(), kind));
  }
}
