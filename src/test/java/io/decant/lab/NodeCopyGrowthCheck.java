package io.decant.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.kube.Pods;
import io.decant.runtime.Deadlines;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * One source spreads to 100 simulated nodes. It adds them to the lab for good, so it runs alone.
 */
class NodeCopyGrowthCheck {
  private static final int NODES = 99;

  @Test
  void theNodesThatHaveTheSourceDoubleWithEachRound() throws Exception {
    Lab lab = Lab.shared();
    Simulation simulation = lab.simulation();
    List<String> nodes = IntStream.range(0, NODES).mapToObj(number -> "node" + number).toList();
    try (var controller = lab.replica("growth", Deadlines.STANDARD).awaitLead()) {
      var scenario = new Scenario(lab);
      String source = "pvc: " + scenario.golden("local", false);
      simulation.write(simulation.source(scenario.name()).getSpec().getVolumeName(), "gold");
      for (String node : nodes) {
        lab.create(
            "",
            "{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {conditions: [{type: Ready, status: 'True'}]}}"
                .formatted(node));
        lab.startAgent(node);
      }
      simulation.mayWork = _ -> false;
      for (String node : nodes) {
        scenario.draftDataVolume(
            controller, source, "local", "1Mi", Annotations.SELECTED_NODE + ": " + node);
        scenario.createAs(node);
      }

      List<Integer> rounds = new ArrayList<>();
      for (int served = 0; served < NODES; served += rounds.getLast()) {
        int expected = Math.min(served + 1, NODES - served);
        Await.until(
            expected + " copies",
            () ->
                running(simulation, "clone-target-").size() >= expected
                    && running(simulation, "clone-source-").size() >= expected);
        List<Pod> senders = running(simulation, "clone-source-");
        assertThat(senders).map(Pods::claims).doesNotHaveDuplicates();
        Set<String> round =
            running(simulation, "clone-").stream().map(Meta::uid).collect(Collectors.toSet());
        simulation.mayWork = pod -> round.contains(Meta.uid(pod));
        Await.until(
            "their end",
            () -> running(simulation, "clone-").stream().noneMatch(simulation.mayWork));
        rounds.add(senders.size());
      }

      assertThat(rounds).containsExactly(1, 2, 4, 8, 16, 32, 36);
      Await.asserted(
          () ->
              assertThat(nodes)
                  .map(node -> simulation.content(simulation.claim(scenario.name(), node)))
                  .containsOnly("gold"));
    }
  }

  private static List<Pod> running(Simulation simulation, String prefix) {
    return simulation.pods.list().stream()
        .filter(pod -> Meta.name(pod).startsWith(prefix) && Pods.phase(pod).equals(Pods.RUNNING))
        .toList();
  }
}
